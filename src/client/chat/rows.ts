/** The rows that we add to Chat. */
import type { ReactNode } from 'react'
import type { Context, LoggedEvent } from '../dsh.ts'
import { fillSlot, h, usePhrases } from '../kit.ts'
import { button } from '../parts/controls.ts'
import { openTab } from '../place.ts'
import { COMMANDS } from './cards.ts'

/** Shows `Row` at the place in the log of each event that `matches`. */
function addRows(ctx: Context, kind: string, matches: (event: LoggedEvent) => unknown, Row: () => ReactNode): void {
  const definition = {
    kind,
    target: 'chat',
    match: (event: LoggedEvent) => (matches(event) ? { id: String(event.seq), role: 'start' } : null),
    start: () => ({}),
    update: () => ({}),
    buildViewNode({ key, id, start }: { key: string; id: string; start?: { event: LoggedEvent } }) {
      // DSH collapses a finished turn's rows, so this one belongs to no turn. The slot `turnTail` would not do: it
      // waits for the turn's end, and up to 0.1.5 it shows one plugin's row only.
      const placed = { anchorSeq: start?.event.seq, location: { kind: 'session' }, visibility: 'visible' }
      return start ? { key, id, kind, target: 'chat', ...placed, data: {} } : null
    },
  }
  fillSlot(ctx, { name: 'conversation.chat.node', key: kind }, Row)
  ctx.inject(['conversationEvents'], scope => void scope.conversationEvents.register(definition))
  ctx.inject(['uiConversation'], scope => void scope.uiConversation.events.register(definition))
}

function FoldMark(): ReactNode {
  const { chat } = usePhrases()
  const open = button(chat.seeFold, () => openTab({ section: 'overview' }), { className: 'dshcs-link' })
  return h('div', { className: 'dshcs dshcs-mark' }, h('span', null, `🥗 ${chat.folded} · `, open))
}

const isPacket = ({ type, data }: LoggedEvent): unknown =>
  type === 'user/message' && data.source?.sections?.some(({ name }) => name === 'dshcs:record')

const isOurCommand = ({ type, data }: LoggedEvent): boolean => type === 'command/run' && COMMANDS.includes(data.name!)

export function installRows(ctx: Context): void {
  // DSH itself shows no row for a message that replaces others.
  addRows(ctx, 'context-steady-fold', isPacket, FoldMark)
  // DSH stays on its start page until Chat has a row that is not a command's. `/compact` has a kind of its own, and
  // this empty row does the same for us, so that a reply before the first message is seen.
  addRows(ctx, 'context-steady-command', isOurCommand, () => null)
}
