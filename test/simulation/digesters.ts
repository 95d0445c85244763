/** What a digester writes, and the ways in which it gets that wrong. */
import { hash } from 'node:crypto'
import { emit } from '../support/host.ts'
import { prose } from '../support/text.ts'
import { callIdOf, markersIn, withHiding } from './hiding.ts'
import { endingOf, isEnding, isRule, itemsOffered, ruleOf, turnsOf } from './items.ts'

/** The part of a turn that the closing message gives by its first and last messages. Empty if either is unclear. */
function partOf(originals, closing, ref) {
  const landmarks = closing
    .split(`\n- ${ref} runs from `)[1]
    .split('\n')[0]
    .split(/ through (?=the )/)
  const [from, to] = landmarks.map(landmark => {
    const id = /\(id "([^"]+)"\)/.exec(landmark)?.[1]
    const [marker] = markersIn(landmark)
    return originals.findIndex(({ message, markers }) => {
      if (!id) return markers.includes(marker)
      return landmark.startsWith('the result') ? callIdOf(message) === id : message.content.some(call => call.id === id)
    })
  })
  return from < 0 ? [] : originals.slice(from, to + 1)
}

/** The markers that `request` shows of one span. The span is found as a model would, by what the request says of it. */
function markersOfSpan(originals, request, ref) {
  const closing = request.messages.at(-1).content
  const quoted = closing.split(`<digest_span ref="${ref}">`)[1]
  if (quoted) return markersIn(quoted.split('</digest_span>')[0])
  const turns = originals.filter(({ turn }) => turnsOf(ref).includes(turn))
  const span = ref.includes('.') ? partOf(turns, closing, ref) : turns
  const shown = markersIn(request.messages)
  // A note or a recall that the request no longer holds has no markers to give.
  const visible = span.filter(({ isCopy, removed }) => !(isCopy && removed))
  return markersIn(visible.map(({ message }) => message.content)).filter(marker => shown.includes(marker))
}

/** Writes entries that quote their spans' markers, so that a leak through a digest shows. Each has its own number. */
export class Writer {
  #written = 0
  #picks = 0

  constructor(seed) {
    this.seed = seed
  }

  #pick(choices) {
    return choices[hash('sha1', `${this.seed} ${++this.#picks}`, 'buffer').readUInt32BE() % choices.length]
  }

  entriesFor(chat, request, refs) {
    const originals = withHiding(chat)
    const shown = markersIn(request.messages)
    const items = itemsOffered(request)
    return refs.map(ref => {
      const number = ++this.#written
      const markers = markersOfSpan(originals, request, ref)
      const outcome = `Outcome ${number} of ${markers.at(-1) ?? 'the work'}`
      return {
        ref,
        intent: 'Some work',
        decisions: [`Decision ${number} on ${markers.slice(-11).join(' ')}`.trim()],
        // Items that read alike must still end apart.
        nextSteps: [`Task ${number}`, 'Run the tests'],
        risks: this.#pick([[], [`Task ${number}`]]),
        rules: this.#rules(markers),
        closes: [...this.#closings(items, shown, outcome), ...this.#wrongClosings(items, outcome)],
        needs: this.#needs(originals, markers),
      }
    })
  }

  #rules(markers) {
    const endings = markers.filter(isEnding).map(endingOf)
    const rules = markers.filter(isRule).map(marker => {
      const quote = ruleOf(marker)
      const withdrawn = { quote, withdrawnBy: this.#pick([...endings, endingOf('end0x')]) }
      return this.#pick([quote, quote, quote.toLowerCase().slice(0, -1), withdrawn])
    })
    return this.#pick([rules, rules, rules, [...rules, 'Nobody said so.'], undefined])
  }

  /** It ends a rule with any words that it has seen, whoever said them and when, or with words that it makes up. */
  #closings(items, shown, outcome) {
    const rule = this.#pick(items.filter(({ text }) => isRule(text)))
    const quote = endingOf(this.#pick([...shown.filter(isEnding).slice(-3), 'end0x']))
    const item = this.#pick(items)
    return [...(rule ? [{ id: rule.id, quote }] : []), ...(item ? [{ id: item.id, outcome }] : [])]
  }

  /** Ids that nothing has, or has yet, and an item's text in place of its id. */
  #wrongClosings(items, outcome) {
    const next = Math.max(0, ...items.map(({ id }) => Number(id.slice(1)))) + 1
    const id = this.#pick(['n0', `n${next}`, `n${next + 1}`, `n${next}000`, 'Run the tests', this.#pick(items)?.text])
    return id ? [{ id, outcome }] : []
  }

  /** It may ask for a result or a file of any turn, hidden ones too, and for more lines than were read. */
  #needs(originals, markers) {
    const calls = originals.flatMap(({ message }) => message.content.filter(block => block.type === 'tool-call'))
    const file = this.#pick(calls.filter(call => call.name === 'read').slice(-3))
    const needs = [this.#pick(calls.slice(-6))?.id, file && `${JSON.parse(file.arguments).file_path}:1-40`]
    return [...needs.filter(Boolean), this.#pick(['call_unknown', `no/${markers.at(-1)}.txt:3-1`])]
  }
}

const call = emit({ chars: 40 })

/** By mood, replies that give no digest. */
export const USELESS = {
  'cut off': entries => ({ text: entries, finish: 'max-tokens' }),
  garbled: entries => ({ text: entries.slice(0, -2) }),
  looping: entries => ({
    reasoning: `${entries} ${'Wait, let me check that again. '.repeat(99)}`,
    finish: 'max-tokens',
  }),
  prose: () => ({ text: prose(400) }),
  'calls a tool': (_entries, request) => request.tools?.length > 0 && call,
}

/** By mood, odd replies whose digests must count. */
export const ODD = {
  'stray call': entries => ({ text: entries, ...call }),
  'in the thinking': entries => ({ reasoning: `Let me see. ${entries}` }),
}
