import assert from 'node:assert/strict'
import { setImmediate as tick, setTimeout as sleep } from 'node:timers/promises'
import { assertNothingLost, assertReopens, assertTrueGauge } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, FORMAT, Host, userMessage } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { isNote, MODELS, Refusal, SIGNING, wantedRefs } from '../support/provider.ts'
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
/** Format 0 logs each chunk of a failed request, and later formats log the whole attempt. */
const isRebuilt = ({ type, data }) =>
  /^assistant\/(?:chunk|attempt)$/.test(type) && JSON.stringify(data).includes('"code":"CONTEXT_REWRITTEN"')

/** The source of a turn's first message, by who opens the turn. */
const OPENERS = {
  user: { kind: 'user' },
  goal: { kind: 'goal' },
  agent: FORMAT === 0 ? { kind: 'coordinator' } : { kind: 'agent-message', form: 'relay', senderSessionId: 'other' },
  report:
    FORMAT === 0
      ? { kind: 'subagent-report' }
      : { kind: 'subagent-settled', form: 'notice', summary: 'Finished', senderSessionId: 'child' },
}
const INJECTED = /injected/
const ROUTES = { ...MODELS, signing: SIGNING }
/** Without the plugin, nothing keeps the provider from refusing thinking after a changed prefix. */
const UNBOUND = /bound to a different conversation/

/** Plays one sequence on a host, and checks every promise after each action and at each request. */
export class World {
  #tags = 0
  #context = 'none yet'
  #mood = 'good'
  #oracle = new Oracle()
  #violations = []
  #plugged = true
  #off = false
  /** Every pin that was made, in order, and whether it is still in force. */
  #pins = []
  /** Lets through the digests that arrive two requests after they were asked for. */
  #late = []
  /** The prompts that were sent, each of which must be in the log or still queued. */
  #prompts = []

  /** @param counts - what happened, added to for the report. */
  constructor(counts) {
    this.count = (what, by = 1) => {
      counts[what] = (counts[what] ?? 0) + by
    }
  }

  async play({ route, storage, eager, otherRoute, actions }) {
    this.route = ROUTES[route]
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
      before: async host => {
        await mountMentions(host)
        host.ctx.systemPrompt.context({ name: 'state', order: 1, text: () => this.#context })
        host.tool('halt', () => {
          this.chat.agent.cancel({ kind: 'user' }, { keepInbox: true })
          return { blocks: [{ type: 'text', text: 'halted' }] }
        })
      },
    })
    try {
      this.chat = await this.host.chat({ route: this.route })
      for (const action of [{ do: 'turn', opener: 'user', steps: [], end: 'answer' }, ...actions]) {
        await this[action.do](action)
        this.count(`action: ${action.do}`)
        await this.#check()
      }
      this.count('folds', this.chat.packets.length)
      this.count('stubs', this.chat.stubs.length)
      this.count('waits with a message in the log', this.chat.events.filter(isRebuilt).length)
      this.count('recall notes', this.chat.events.filter(event => isNote(event.data.content?.[0]?.text)).length)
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
    if (mood === 'late') await new Promise(arrive => this.#late.push({ arrive, requests: 2 }))
    if (mood === 'cut off') return { text: entries(refs), finish: 'max-tokens' }
    if (mood === 'garbled') return { text: entries(refs).slice(0, -2) }
    const answered = mood === 'partial' ? refs.filter((_, at) => at % 2 === 1) : refs
    this.#oracle.digested(request, answered)
    return { text: entries(answered) }
  }

  /** A reply that first checks the request. A throw there would only look like a provider error, so it is kept. */
  #checked(reply) {
    return async request => {
      for (const digest of this.#late) if (--digest.requests === 0) digest.arrive()
      try {
        this.#oracle.assertAnchored(this.chat, request)
        this.#oracle.assertNoteIsNew(this.chat, request)
        if (this.#plugged && !this.#off) this.#oracle.assertPinned(this.chat, request, this.#pins)
        assertTrueGauge(this.chat)
      } catch (error) {
        this.#violations.push(error)
      }
      // A real reply takes time, in which a digest can land and a Stop can come.
      await tick()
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

  async turn({ opener, steps, end, mood, stopAt, paste, asksAbout }) {
    const answer = () => ({ text: `Answer ${this.#tag()}`, reasoning: 'Hm.' })
    const refuse = (status, message) => () => {
      throw new Refusal(status, message)
    }
    const endings = {
      answer: [answer],
      'steered answer': [() => (this.chat.agent.steer(userMessage(`Also ${this.#tag()}`)), answer()), answer],
      abort: [() => (this.chat.agent.cancel({ kind: 'user' }, { keepInbox: true }), answer())],
      'abort in tool': [() => emit({ tool: 'halt', key: this.#tag() }, { chars: 900 })],
      error: [refuse(503, 'injected')],
      overflow: [refuse(400, 'injected: maximum context length exceeded'), answer],
      'cut off': [() => ({ ...answer(), finish: 'max-tokens' })],
    }
    this.count(`turn end: ${end}`)
    const replies = [...steps.map(step => () => this.#step(step)), ...endings[end]]
    const usual = this.#mood
    this.#mood = mood ?? usual
    // It spells the tag apart, since each message holds one tag of its own.
    const question = asksAbout === undefined ? '' : `: what was tag ${asksAbout % (this.#tags + 1)}?`
    const prompt = `Prompt ${this.#tag()}${question}${paste ? ` ${prose(6000, this.#tags)}` : ''}`
    this.#prompts.push(prompt)
    const refusals = this.host.provider.refusals.length
    const turn = this.chat.say(
      prompt,
      replies.map(reply => this.#checked(reply)),
      OPENERS[opener],
    )
    await Promise.all([turn, stopAt !== undefined && this.#stop(turn, stopAt)])
    if (!this.#plugged) this.host.provider.refusals.length = refusals
    await tick()
    this.#mood = usual
  }

  /** Presses Stop as the web UI does. */
  async #stop(turn, ticks) {
    let ended = false
    void turn.then(() => (ended = true))
    for (let left = ticks; left >= 0 && !ended; left--) await tick()
    if (ended) return
    this.count('stop')
    this.chat.agent.cancel({ kind: 'user' }, { keepInbox: true })
  }

  /** A new conversation mentions this one, and must get every prompt of the user's that no native summary took. */
  async mention() {
    if (!this.#plugged) return
    const other = await this.host.chat()
    const { text } = await mention(other, this.chat.id)
    this.#oracle.assertMentioned(this.chat, text)
    await other.close()
  }

  digester({ mood }) {
    this.#mood = mood
  }

  pause({ minutes }) {
    clock.advance(minutes)
  }

  model({ route }) {
    const { provider, model } = (this.route = ROUTES[route])
    this.chat.selection.current = { provider, model }
  }

  command({ line }) {
    if (this.#plugged && ['on', 'off'].includes(line)) this.#off = line === 'off'
    return this.#plugged && this.chat.command(`/context-diet ${line}`)
  }

  async pin() {
    const text = `Pinned note ${this.#pins.length + 1}.`
    const reply = await this.command({ line: `pin ${text}` })
    if (reply.kind === 'success') this.#pins.push({ text, inForce: true })
  }

  async unpin() {
    const at = this.#pins.findIndex(pin => pin.inForce)
    const reply = await this.command({ line: `unpin ${at + 1}` })
    if (reply.kind === 'success') this.#pins[at].inForce = false
  }

  async compact() {
    const { refusals } = this.host.provider
    const before = refusals.length
    await this.chat.command('/compact')
    // As in a turn: without the plugin, nothing leaves out the thinking that an earlier fold made stale.
    if (!this.#plugged) refusals.length = before
  }

  async restart({ withoutPlugin }) {
    this.#plugged = !withoutPlugin
    this.host = await this.host.restart({ plugin: withoutPlugin ? false : undefined })
    this.chat = await this.host.resume(this.chat.id, this.route)
  }

  async fork() {
    this.chat = await this.host.fork(this.chat)
    this.route = ROUTES.flash
    // What was queued stays with the conversation that it was sent to.
    this.#prompts = []
  }

  async #check() {
    const { chat } = this
    await tick()
    if (this.#violations.length > 0) throw this.#violations[0]
    assert.deepEqual(
      chat.failures.filter(
        ({ kind, error }) => kind === 'error' && !INJECTED.test(error.message) && !UNBOUND.test(error.message),
      ),
      [],
      'a turn failed',
    )
    assert.deepEqual(this.host.provider.refusals, [], 'the provider refused a request')
    assertTrueGauge(chat)
    this.#oracle.assertAuthority(chat)
    this.#oracle.assertDelivered(chat, this.#prompts)
    await assertReopens(chat)
    if (!this.#plugged) return
    assert.deepEqual((await chat.status()).problems, [])
    await assertNothingLost(chat)
  }
}
