import { describeCall } from '../core/log/actions.ts'
import type { History } from '../core/log/history.ts'
import type { Node } from '../core/log/node.ts'
import { resultRef, turnRef } from '../core/log/refs.ts'
import type { Notebook } from '../core/notes/items.ts'
import { pinChanges } from '../core/notes/pins/note.ts'
import { isStub } from '../core/policy/stub/text.ts'
import { messagesView } from '../core/view/words.ts'
import type { Phrases } from './phrases/catalog.ts'

const LISTED_RESULTS = 8

const indented = (line: string): string => `  ${line}`

function listed(t: Phrases, results: readonly Node[]): string[] {
  const lines = results.slice(-LISTED_RESULTS).map(({ call, turn, id }) => {
    return t.common.list([call ? describeCall(call) : t.show.aResult, t.common.turns(turn), resultRef(id)])
  })
  const more = results.length - lines.length
  return (more > 0 ? [t.show.earlierResults(more), ...lines] : lines).map(indented)
}

function yourWords({ show }: Phrases, notebook: Notebook): string[] {
  const messages = messagesView(notebook).filter(message => message.speaker === 'user')
  if (!messages[0]) return []
  const { kept = [], clipped = [], out = [] } = Object.groupBy(messages, message => message.visibility)
  return [show.yourMessages(kept.length, clipped.length, out.length), show.firstMessage[messages[0].visibility]]
}

function outOfView(t: Phrases, { log, surface }: History): string[] {
  const staying = new Set(surface.map(node => node.index))
  const gone = log.filter(node => !staying.has(node.index))
  const stubs = surface.filter(isStub)
  const lines: string[] = []
  if (gone.length > 0) {
    const [first, last] = [gone[0]!.turn, gone.at(-1)!.turn]
    const say = surface.some(node => node.kind === 'packet') ? t.show.folded : t.show.summarised
    lines.push(say(t.common.turns(first, last), turnRef(first, last)))
  }
  if (stubs.length > 0) lines.push(t.show.stubbed(stubs.length), ...listed(t, stubs))
  const pruned = surface.filter(node => node.kind === 'result' && node.rewritten).length - stubs.length
  return pruned > 0 ? [...lines, t.show.pruned(pruned)] : lines
}

/** The reply to `show`: what the model sees, what it does not, and the `next` lines on what goes next. */
export function describeShow(t: Phrases, notebook: Notebook, next: readonly string[]): string {
  const section = (title: string, lines: readonly string[]): string[] => [title, ...lines.map(indented)]
  const gone = outOfView(t, notebook.history)
  const pins = notebook.pins.all.length
  const unsent = pinChanges(notebook).added.length
  const seen = gone.length > 0 ? yourWords(t, notebook) : [t.show.everything]
  return [
    ...section(t.show.inView, [...seen, ...(pins > 0 ? [t.show.pins(pins - unsent, unsent)] : [])]),
    ...(gone.length > 0 ? section(t.show.outOfView, [...gone, t.show.howToExpand]) : []),
    ...section(t.show.next, next),
    t.show.howToSteer,
  ].join('\n')
}
