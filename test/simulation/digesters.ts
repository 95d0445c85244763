/** What a digester writes, and the ways in which it gets that wrong. */
import { prose } from '../support/text.ts'
import { emit } from '../support/host.ts'
import { markersIn, withHiding } from './hiding.ts'

/** The turns of `dshcs:digest:4`, `dshcs:digest:4.2` or `dshcs:digest:4-9`. */
export function turnsOf(ref) {
  const [first, last = first] = ref.split(':')[2].split('-').map(turn => Number.parseInt(turn))
  return Array.from({ length: last - first + 1 }, (_, at) => first + at)
}

/** The markers that `request` shows of one span. The span is found as a model would, by what the request says of it. */
function markersOfSpan(chat, request, ref) {
  const closing = request.messages.at(-1).content
  const quoted = closing.split(`<digest_span ref="${ref}">`)[1]
  if (quoted) return markersIn(quoted.split('</digest_span>')[0])
  let span = withHiding(chat).filter(({ turn }) => turnsOf(ref).includes(turn))
  if (ref.includes('.')) {
    const [, start, steps] = /starts at (.*) and holds (\d+)/.exec(closing.split(`- ${ref} `)[1])
    const landmark = /\(id "([^"]+)"\)/.exec(start)?.[1] ?? markersIn(start)[0]
    const from = span.findIndex(({ message }) => landmark && JSON.stringify(message.content).includes(landmark))
    span = from < 0 ? [] : span.slice(from)
    const next = span.filter(({ event }) => event.type === 'assistant/message')[steps]
    if (next) span = span.slice(0, span.indexOf(next))
  }
  const shown = markersIn(request.messages)
  // A note or a recall that the request no longer holds has no markers to give.
  const visible = span.filter(({ isCopy, removed }) => !(isCopy && removed))
  return markersIn(visible.map(({ message }) => message.content)).filter(marker => shown.includes(marker))
}

/** Entries that quote their spans' markers, so that a leak through a digest shows. */
export function entriesFor(chat, request, refs) {
  const entryOf = ref => ({
    ref,
    intent: 'Some work',
    decisions: ['A decision', ...markersOfSpan(chat, request, ref).slice(-11)],
  })
  return JSON.stringify(refs.map(entryOf))
}

const call = emit({ chars: 40 })

/** By mood, replies that give no digest. */
export const USELESS = {
  'cut off': entries => ({ text: entries, finish: 'max-tokens' }),
  garbled: entries => ({ text: entries.slice(0, -2) }),
  looping: entries => ({ reasoning: `${entries} ${'Wait, let me check that again. '.repeat(99)}`, finish: 'max-tokens' }),
  prose: () => ({ text: prose(400) }),
  'calls a tool': (_entries, request) => request.tools?.length > 0 && call,
}

/** By mood, odd replies whose digests must count. */
export const ODD = {
  'stray call': entries => ({ text: entries, ...call }),
  'in the thinking': entries => ({ reasoning: `Let me see. ${entries}` }),
}
