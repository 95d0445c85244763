import { Config } from '../../src/core/config/config.ts'
import { parseReply } from '../../src/core/notes/asking/reply.ts'
import { checked } from '../../src/core/notes/checking.ts'
import { itemsOf } from '../../src/core/notes/items.ts'
import { buildPacket } from '../../src/core/packet/build.ts'
import { cachesOf } from '../../src/core/policy/cost/caches.ts'
import { UNKNOWN_HABITS } from '../../src/core/policy/digests/habits.ts'
import { limitsOf } from '../../src/core/policy/limits.ts'
import { expand as pageOf, originalsOf, withTrailer } from '../../src/core/search/expand.ts'
import { recallNote } from '../../src/core/search/note/note.ts'
import { Reach } from '../../src/core/search/reach.ts'
import { describeForModel, findHits } from '../../src/core/search/search.ts'
import { ConversationState } from '../../src/core/state/state.ts'
import { decodeMessage } from '../../src/host/log/decode.ts'
import { PHRASES } from '../../src/report/phrases/catalog.ts'
import { describeRefusal } from '../../src/report/problems.ts'

const FLASH = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }

/** Runs `work`, and puts a refusal into the words that the model gets. */
function inWords(work) {
  try {
    return work()
  } catch (error) {
    throw error.reason ? new Error(describeRefusal(PHRASES.en, error.reason)) : error
  }
}

export const closedIn = script =>
  itemsOf(script)
    .filter(item => item.closed)
    .map(item => item.text)

/** A page of an original as the model reads it. */
export const expand = (history, ledger, ...args) =>
  inWords(() => withTrailer(pageOf(originalsOf({ history, ledger }), ...args)))

/** Builds a state by hand, for tests of the pure core. */
export class Script {
  #seq = 0

  constructor(config = {}) {
    this.config = Config.parse(config)
    this.state = new ConversationState(this.config)
    this.history = this.state.history
    this.ledger = this.state.ledger
    this.pins = this.state.pins
    this.state.add({ type: 'header', route: FLASH, chars: 0, tokens: 0, ownTokens: 0, replyTokens: 0, preamble: '' })
  }

  /** @param tokens - the message's size, in place of the estimate of its text. */
  add(type, content, source, tokens) {
    const message = decodeMessage(type, { id: `m${++this.#seq}`, content, source }, this.#seq, false)
    this.state.add({ type: 'append', time: 0, message: { ...message, tokens: tokens ?? message.tokens } })
    return this
  }

  /** Opens the next turn with `text`. */
  turn(text, source) {
    this.state.add({ type: 'turn-start', turn: this.history.turn + 1 })
    return this.user(text, source)
  }

  user(text, source = { kind: 'user' }) {
    return this.add('user/message', [{ type: 'text', text }], source)
  }

  call(name, args, text, isError = false) {
    const id = `c${this.#seq}`
    this.add('assistant/message', [{ type: 'tool-call', id, name, arguments: JSON.stringify(args) }], { kind: 'model' })
    return this.add('tool/result', [{ type: 'tool-result', content: [{ type: 'text', text }], isError }], {
      kind: 'tool',
      callId: id,
    })
  }

  /** Takes `count` steps of exactly `tokens` each. */
  steps(count, tokens, name = 'bash', args = {}) {
    for (let step = 0; step < count; step++) {
      const id = `c${this.#seq}`
      this.add(
        'assistant/message',
        [{ type: 'tool-call', id, name, arguments: JSON.stringify(args) }],
        { kind: 'model' },
        0,
      )
      this.add('tool/result', [{ type: 'text', text: 'ok' }], { kind: 'tool', callId: id }, tokens)
    }
    return this
  }

  /** Gives every span so far a model digest. */
  digested() {
    this.ledger.close(false)
    for (const span of this.ledger.spans) this.#digest(span, {})
    return this
  }

  /** Gives the turn that has just ended, or the span `at`, the digest that a reply with these `fields` would. */
  noted(fields = {}, at = -1) {
    this.ledger.close(false)
    this.#digest(this.ledger.spans.at(at), { rules: [], ...fields })
    return this
  }

  #digest(span, fields) {
    const entry = parseReply(JSON.stringify([{ ref: span.ref, intent: 'Work', ...fields }]), [span.ref]).get(span.ref)
    this.ledger.authorise(span, checked(this, span, entry, span.ref))
  }

  /** The id that a side request would give the latest item that starts with `text`. */
  idOf(text) {
    const items = itemsOf(this)
    this.ledger.giveIds(items)
    return this.ledger.labelOf(items.findLast(item => item.text.startsWith(text)).key).slice(1, -1)
  }

  /** Takes `count` turns of chores, each with a digest. They are too large to share a span. */
  chores(count) {
    for (let turn = 0; turn < count; turn++) {
      this.turn(`Go on with file ${turn}.`).steps(1, 1000).answer()
      this.noted({ actions: [`Edited file ${turn}`] })
    }
    return this
  }

  /** Takes a turn whose digest closes the item that starts with `text`. */
  closing(text, closing, prompt = 'Go on.') {
    const id = this.idOf(text)
    return this.turn(prompt)
      .answer()
      .noted({ closes: [{ id, ...closing }] })
  }

  /**
   * What the planner would be given before the next request to DeepSeek Flash.
   * @param changes - `cold` for a cache that has expired, any of the digester's status, and any field of a situation.
   */
  situation({ cold = false, state = 'idle', prepared = false, habits = UNKNOWN_HABITS, ...changes } = {}) {
    const { history, ledger, config } = this
    const caches = cachesOf(history, this.state.figures.saving, config, FLASH, cold ? Infinity : 0)
    const limits = limitsOf(config, 1_000_000)
    const given = { route: FLASH, refetches: this.state.refetches, limits, caches, nativeStart: 800_000, incoming: 0 }
    return { history, ledger, pins: this.pins, config, ...given, digester: { state, prepared, habits }, ...changes }
  }

  /** Answers, and ends the turn. */
  answer(text = 'Done.') {
    this.add('assistant/message', [{ type: 'text', text }], { kind: 'model' })
    this.state.add({ type: 'turn-end' })
    return this
  }

  /** Takes all that was said so far out of view, behind a summary, or else behind a packet of this `budget`. */
  folded(budget) {
    const built = budget && this.#build(budget)
    const [packet, record] = built ? [built.text, JSON.stringify({ ...this.ledger.unrecorded(), ...built })] : []
    const handles = this.history.surface.map(node => node.handle)
    const ours = { plugin: 'dsh-context-steady', sections: [{ name: 'dshcs:record', text: '' }] }
    const source = { kind: 'plugin', ...(packet ? ours : { plugin: 'compact' }) }
    const content = packet ? [{ type: 'text', text: packet }] : []
    const message = decodeMessage('user/message', { id: 's', content, source }, ++this.#seq, true)
    this.state.add({ type: 'replace', message, start: handles[0], end: handles.at(-1), record })
    return this
  }

  search(query, options) {
    return inWords(() => describeForModel(findHits(new Reach(this.state, []), { query, ...options })))
  }

  /** The text of the note that a new `prompt` would get, if any. */
  note(prompt, budget = 600) {
    return recallNote(new Reach(this.state, []), prompt, budget)?.text
  }

  /** The packet that would stand for everything so far. */
  packet(budget = 24_000, files = {}) {
    return this.#build(budget, files).text
  }

  #build(budget, files = {}) {
    this.ledger.close(false)
    return buildPacket(this, this.config, { kept: [], budget, disk: new Map(Object.entries(files)) })
  }
}

/** The output of DSH's read tool. */
export function readOutput(lines, from = 1) {
  const body = lines.map((line, at) => `${from + at}: ${line}`).join('\n')
  return `<path>a.py</path>\n<type>file</type>\n<content>\n${body}\n\n(End of file)\n</content>`
}

/** What stands in the fences of a packet's working set. */
export const excerptsOf = packet =>
  [...layerOf(packet, 'working_set').matchAll(/^(`{3,})\n([^]*?)\n\1$/gm)].map(match => match[2])

export const layerOf = (packet, tag) => new RegExp(`^<${tag}>\\n([^]*?)\\n</${tag}>$`, 'm').exec(packet)?.[1] ?? ''
