import type { ReactElement } from 'react'
import type { Context, RowDefinition } from '../dsh.ts'
import { fillSlot, h, usePhrases } from '../kit.ts'
import { openTab } from '../place.ts'

const KIND = 'context-steady-fold'

/** A row for each packet, at its place in the log. DSH itself shows none for a message that replaces others. */
const definition: RowDefinition = {
  kind: KIND,
  target: 'chat',
  match({ type, data }) {
    const isPacket = type === 'user/message' && data.source?.sections?.some(({ name }) => name === 'dshcs:record')
    return isPacket ? { id: String(data.id), role: 'start' } : null
  },
  start: () => ({}),
  update: () => ({}),
  buildViewNode({ key, id, start }) {
    if (!start) return null
    // DSH collapses a finished turn's rows, so this one belongs to no turn. The slot `turnTail` would not do: it waits
    // for the turn's end, and up to 0.1.5 it shows one plugin's row only.
    const placed = { anchorSeq: start.event.seq, location: { kind: 'session' }, visibility: 'visible' }
    return { key, id, kind: KIND, target: 'chat', ...placed, data: {} }
  },
}

function FoldMark(): ReactElement {
  const { chat } = usePhrases()
  const open = (): void => openTab({ section: 'work' })
  return h(
    'div',
    { className: 'dshcs dshcs-mark' },
    h(
      'button',
      { type: 'button', onClick: open },
      `🥗 ${chat.folded} · `,
      h('span', { className: 'dshcs-link' }, chat.seeFold),
    ),
  )
}

export function installFoldMark(ctx: Context): void {
  fillSlot(ctx, { name: 'conversation.chat.node', key: KIND }, FoldMark)
  ctx.inject(['conversationEvents'], scope => void scope.conversationEvents.register(definition))
  ctx.inject(['uiConversation'], scope => void scope.uiConversation.events.register(definition))
}
