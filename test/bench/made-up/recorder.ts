import { o200k } from '../../support/provider.ts'

const TOKENS_PER_SECOND = 60
const FIRST_TOKEN_SECONDS = 1.5

/** Writes a conversation as transcript records, each at the time when it would have been complete. */
export class Recorder {
  records = []
  steps = 0

  #name
  #time = Date.UTC(2026, 0, 5, 1)

  constructor(name) {
    this.#name = name
  }

  prompt(text, pauseSeconds) {
    this.#add(pauseSeconds, { role: 'user', text })
  }

  /** @param uses - what `Tools` returned for each call of the step. */
  step({ text = '', reasoning, uses = [] }) {
    this.steps++
    const calls = uses.map(({ name, args }, at) => ({
      id: `call_${this.#name}_${this.steps}_${at}`,
      name,
      arguments: JSON.stringify(args),
    }))
    const output = o200k(text + reasoning + calls.map(call => call.name + call.arguments).join(''))
    this.#add(FIRST_TOKEN_SECONDS + output / TOKENS_PER_SECOND, { role: 'assistant', text, reasoning, calls })
    for (const [at, use] of uses.entries()) {
      this.#add(use.seconds, { role: 'tool', id: calls[at].id, text: use.text, isError: false })
    }
  }

  #add(seconds, record) {
    this.#time += Math.ceil(seconds * 1000)
    this.records.push({ t: this.#time, ...record })
  }
}
