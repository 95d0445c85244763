import assert from 'node:assert/strict'
import { setImmediate as tick, setTimeout as sleep } from 'node:timers/promises'
import { assertNothingLost, assertReopens, assertTrueGauge } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, Host, userMessage } from '../support/host.ts'
import { MODELS, Refusal, wantedRefs } from '../support/provider.ts'
import { chinese, prose } from '../support/text.ts'
import { Oracle } from './oracle.ts'

const SCRIPTS = {
  prose,
  chinese: (chars, seed) => chinese(chars / 3, seed),
  emoji: (chars, seed) =>
    prose(chars / 2, seed)
      .replaceAll(' ', '😀')
      .slice(0, chars)
      .toWellFormed(),
}
const INJECTED = /injected/

/** Plays one sequence on a host, and checks every promise after each action and at each request. */
export class World {
  #tags = 0
  #context = 'none yet'
  #mood = 'good'
  #oracle = new Oracle()
  #violations = []
  #plugged = true

  /** @param counts - what happened, added to for the report. */
  constructor(counts) {
    this.count = (what, by = 1) => {
      counts[what] = (counts[what] ?? 0) + by
    }
  }

  async play({ route, storage, eager, otherRoute, actions }) {
    this.route = route
    this.host = await Host.start({
      storage,
      config: {
        qualityWindowTokens: 5000,
        keepTurns: 2,
        minChars: 600,
        digest: {
          everyTurns: eager ? 1 : 4,
          llm: {
            timeoutMs: 40,
            maxTranscriptChars: 4000,
            ...(otherRoute && { provider: 'anthropic', model: 'small' }),
          },
        },
      },
      digester: request => this.#digest(request),
      before: host => {
        host.ctx.systemPrompt.context({ name: 'state', order: 1, text: () => this.#context })
        host.tool('halt', () => {
          this.chat.agent.cancel({ kind: 'user' })
          return { blocks: [{ type: 'text', text: 'halted' }] }
        })
      },
    })
    try {
      this.chat = await this.host.chat({ route })
      for (const action of [{ do: 'turn', opener: 'user', steps: [], end: 'answer' }, ...actions]) {
        await this[action.do](action)
        this.count(`action: ${action.do}`)
        await this.#check()
      }
      this.count('folds', this.chat.packets.length)
      this.count('stubs', this.chat.stubs.length)
      this.count('requests', this.host.provider.main.length)
    } finally {
      await this.host.stop()
    }
  }

  #tag() {
    return `tag${++this.#tags}x`
  }

  async #digest(request) {
    const refs = wantedRefs(request)
    const mood = this.#mood
    const entries = wanted =>
      JSON.stringify(wanted.map(ref => ({ ref, intent: 'Some work', decisions: ['A decision'] })))
    if (!/dshcs:digest/.test(request.messages.at(-1).content)) return { text: 'A native summary.' }
    this.count(`digest: ${mood}`)
    if (mood === 'down') throw new Refusal(503, 'injected')
    if (mood === 'hung') await new Promise(() => {})
    if (mood === 'slow') await sleep(8)
    if (mood === 'cut off') return { text: entries(refs), finish: 'max-tokens' }
    if (mood === 'garbled') return { text: entries(refs).slice(0, -2) }
    const answered = mood === 'partial' ? refs.filter((_, at) => at % 2 === 1) : refs
    this.#oracle.digested(request, answered)
    return { text: entries(answered) }
  }

  /** A reply that first checks the request. A throw there would only look like a provider error, so it is kept. */
  #checked(reply) {
    return request => {
      try {
        this.#oracle.assertAnchored(this.chat, request)
        assertTrueGauge(this.chat)
      } catch (error) {
        this.#violations.push(error)
      }
      return reply()
    }
  }

  #step({ outputs, reasoning, steer, context, instructions }) {
    const { agent } = this.chat
    if (steer) agent.steer(userMessage(`Steering ${this.#tag()}`))
    if (context) this.#context = `State ${this.#tag()}`
    if (instructions) {
      agent.inject(
        userMessage(`Rules ${this.#tag()}`, {
          kind: 'agent-instructions',
          form: 'instructions',
          changes: [{ action: 'set', scope: `dir${this.#tags % 2}`, path: 'AGENTS.md' }],
        }),
      )
    }
    const calls = outputs.map(({ chars, script, fail, image }) => {
      const key = this.#tag()
      this.host.texts[key] = `${key} ${SCRIPTS[script](chars, this.#tags)}`
      return { key, fail, image }
    })
    return { ...emit(...calls), reasoning: reasoning ? prose(600, this.#tags) : '' }
  }

  async turn({ opener, steps, end, mood }) {
    const answer = () => ({ text: `Answer ${this.#tag()}` })
    const refuse = (status, message) => () => {
      throw new Refusal(status, message)
    }
    const endings = {
      answer: [answer],
      'steered answer': [() => (this.chat.agent.steer(userMessage(`Also ${this.#tag()}`)), answer()), answer],
      abort: [() => (this.chat.agent.cancel({ kind: 'user' }), answer())],
      'abort in tool': [() => emit({ tool: 'halt', key: this.#tag() }, { chars: 900 })],
      error: [refuse(503, 'injected')],
      overflow: [refuse(400, 'injected: maximum context length exceeded'), answer],
      'cut off': [() => ({ ...answer(), finish: 'max-tokens' })],
    }
    this.count(`turn end: ${end}`)
    const replies = [...steps.map(step => () => this.#step(step)), ...endings[end]]
    const usual = this.#mood
    this.#mood = mood ?? usual
    await this.chat.say(
      `Prompt ${this.#tag()}`,
      replies.map(reply => this.#checked(reply)),
      { kind: opener },
    )
    await tick()
    this.#mood = usual
  }

  digester({ mood }) {
    this.#mood = mood
  }

  pause({ minutes }) {
    clock.advance(minutes)
  }

  model({ route }) {
    const { provider, model } = MODELS[(this.route = route)]
    this.chat.selection.current = { provider, model }
  }

  command({ line }) {
    return this.#plugged && this.chat.command(`/context-diet ${line}`)
  }

  compact() {
    return this.chat.command('/compact')
  }

  async restart({ withoutPlugin }) {
    this.#plugged = !withoutPlugin
    this.host = await this.host.restart({ plugin: withoutPlugin ? false : undefined })
    this.chat = await this.host.resume(this.chat.id, this.route)
  }

  async fork() {
    this.chat = await this.host.fork(this.chat)
    this.route = 'flash'
  }

  async #check() {
    const { chat } = this
    await tick()
    if (this.#violations.length > 0) throw this.#violations[0]
    assert.deepEqual(
      chat.failures.filter(reason => reason.kind === 'error' && !INJECTED.test(reason.error.message)),
      [],
      'a turn failed',
    )
    assert.deepEqual(this.host.provider.refusals, [], 'the provider refused a request')
    assertTrueGauge(chat)
    this.#oracle.assertAuthority(chat)
    await assertReopens(chat)
    if (!this.#plugged) return
    assert.deepEqual((await chat.status()).problems, [])
    await assertNothingLost(chat)
  }
}
