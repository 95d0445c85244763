/** The rows of our tools and our command in Chat. DSH's own show a tool's bare name, and cut a reply to one line. */
import type { ReactElement } from 'react'
import type { CommandReply, Context } from '../dsh.ts'
import { fillSlot, h, usePhrases } from '../kit.ts'
import { Disclosure } from '../parts/controls.ts'
import { TextBox } from '../parts/text.ts'

const TITLES = {
  context_steady_search: 'searched',
  context_steady_expand: 'expanded',
  context_steady_status: 'checked',
} as const

export const COMMANDS = ['context-steady', 'context-diet']

/** The commands that are run for their effect. The reply to a `hide` that was typed says what hiding cannot stop. */
const QUIET_VERBS = 'on|off|now|pin|unpin|unhide|note|correct|end|restore|rule|remember|forget|keep|ttl|mode'
const HAS_EFFECT = new RegExp(String.raw`^\s*(?:${QUIET_VERBS}|hide dshcs|memory +o\w+)\b`, 'i')

interface CardProps {
  readonly title: string
  readonly subject: string
  /** Undefined while it runs. */
  readonly output: string | undefined
  readonly failed: boolean
  readonly startsOpen: boolean
}

interface ToolProps {
  readonly toolName: keyof typeof TITLES
  /** A running call has its arguments itself, and a finished one has them under `call`. */
  readonly block: {
    readonly argsRaw?: string
    readonly call?: { readonly argsRaw: string } | null
    readonly content?: readonly { readonly text?: string }[]
    readonly isError?: boolean
  }
}

interface CommandProps {
  readonly node: { readonly name: string; readonly args: string | null; readonly outcome: CommandReply | null }
}

function Card({ title, subject, output, failed, startsOpen }: CardProps): ReactElement {
  const { chat } = usePhrases()
  const summary = [
    h('span', { key: 'title' }, title),
    h('span', { key: 'subject', className: 'dshcs-subject' }, subject),
    failed && h('span', { key: 'failed', className: 'dshcs-warning' }, chat.failed),
  ]
  const body = h(TextBox, { text: output ?? chat.running, label: `${title} ${subject}` })
  return h('div', { className: 'dshcs dshcs-card' }, h(Disclosure, { summary, startsOpen }, body))
}

/** The arguments are still being written while the model streams, so they may not parse yet. */
function subjectOf(argsRaw: string): string {
  try {
    const { query, ref } = JSON.parse(argsRaw) as { readonly query?: unknown; readonly ref?: unknown }
    return String(query ?? ref ?? '')
  } catch {
    return ''
  }
}

function ToolCard({ toolName, block }: ToolProps): ReactElement {
  return h(Card, {
    title: usePhrases().chat[TITLES[toolName]],
    subject: subjectOf(block.call?.argsRaw ?? block.argsRaw ?? ''),
    output: block.content?.map(part => part.text ?? '').join(''),
    failed: block.isError === true,
    startsOpen: false,
  })
}

function CommandCard({ node: { name, args, outcome } }: CommandProps): ReactElement {
  const [output, failed] = [outcome?.text, outcome?.kind === 'error']
  const isQuiet = !failed && HAS_EFFECT.test(args ?? '')
  // The tab names things by refs and ids, which mean nothing to a person.
  const typed = args?.replace(/ (?:\[ref: |dshcs:|#[\da-f]{12}|session-[\da-f]{8}).*/, '') ?? ''
  const subject = isQuiet ? (output?.split('\n')[0] ?? '…') : typed
  const title = isQuiet ? '🥗' : `/${name}`
  return h(Card, { key: String(isQuiet), title, subject, output, failed, startsOpen: !isQuiet })
}

export function installCards(ctx: Context): void {
  for (const key of Object.keys(TITLES)) fillSlot(ctx, { name: 'tool.call.toolview', key }, ToolCard)
  for (const key of COMMANDS) fillSlot(ctx, { name: 'conversation.chat.commandview', key }, CommandCard)
}
