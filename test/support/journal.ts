import { Config } from '../../src/core/config.ts'
import { Journal } from '../../src/core/journal.ts'
import { buildPacket } from '../../src/core/packet/packet.ts'
import { decodeMessage } from '../../src/host/decode.ts'

/** Builds a journal by hand, for tests of the pure core. */
export class Script {
  #seq = 0

  constructor(config = {}) {
    this.config = Config.parse(config)
    this.journal = new Journal(this.config)
    this.history = this.journal.history
    this.ledger = this.journal.ledger
  }

  add(type, content, source) {
    const message = decodeMessage(type, { id: `m${++this.#seq}`, content, source }, this.#seq, false)
    this.journal.add({ type: 'append', message })
    return this
  }

  /** Opens the next turn with `text`. */
  turn(text, source) {
    this.journal.add({ type: 'turn-start', turn: this.history.turn + 1 })
    return this.user(text, source)
  }

  user(text, source = { kind: 'user' }) {
    return this.add('user/message', [{ type: 'text', text }], source)
  }

  call(name, args, text, isError = false) {
    const id = `c${this.#seq}`
    this.add('assistant/message', [{ type: 'tool-call', id, name, arguments: JSON.stringify(args) }], { kind: 'model' })
    return this.add('tool/result', [{ type: 'tool-result', content: [{ type: 'text', text }], isError }], { kind: 'tool', callId: id })
  }

  /** Answers, and ends the turn. */
  answer(text = 'Done.') {
    this.add('assistant/message', [{ type: 'text', text }], { kind: 'model' })
    this.journal.add({ type: 'turn-end' })
    return this
  }

  /** The packet that would stand for everything so far. */
  packet(budget = 24_000) {
    this.ledger.close(false)
    return buildPacket(this.history, this.ledger, this.config, [], budget).text
  }
}

export const layerOf = (packet, tag) => new RegExp(`^<${tag}>\\n([^]*?)\\n</${tag}>$`, 'm').exec(packet)?.[1] ?? ''
