import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as tick, setTimeout as sleep } from 'node:timers/promises'
import { assertNothingLost, assertReopens, assertTrueGauge, resultRefOf } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { emit, FORMAT, Host, userMessage } from '../support/host.ts'
import { mention, mountMentions } from '../support/mentions.ts'
import { isNote, MODELS, Refusal, SIGNING, textOf, wantedRefs } from '../support/provider.ts'
import { chinese, prose } from '../support/text.ts'
import { ODD, USELESS, Writer } from './digesters.ts'
import { assertHoldsNothingHidden, assertOutOfReach, assertReadable, markersIn, withHiding } from './hiding.ts'
import { endingOf, Items, ruleOf } from './items.ts'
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

const hasLostImages = event => JSON.stringify(event.data).includes('images are out of view')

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
const UNREAD = 'A line that the model has never read'
const INJECTED = /injected/
const ROUTES = { ...MODELS, signing: SIGNING }
/** Without the plugin, nothing keeps the provider from refusing thinking after a changed prefix. */
const UNBOUND = /bound to a different conversation/

/** Two images fit under the gateway's limit, and three do not. */
const MAX_BYTES = 4_000_000
const TOO_LARGE = /Request Entity Too Large/
const IMAGE = {
  type: 'image',
  attachment: { attachmentId: 'sha256:0a1b', mediaType: 'image/png', bytes: 1_200_000, width: 4, height: 4 },
}

/** The conversation for which work is being done. A parent's batch may outlast a fork, and names no conversation. */
const working = new AsyncLocalStorage()

const HUNG_MS = 60_000

/** Its timer also keeps the process alive while a digest is silent, as a real provider's socket would. */
function unlessHung(work) {
  const { promise, reject } = Promise.withResolvers()
  const timer = setTimeout(() => reject(new Error('the host hangs')), HUNG_MS)
  return Promise.race([work, promise]).finally(() => clearTimeout(timer))
}

/** Plays one sequence on a host, and checks every promise after each action and at each request. */
export class World {
  #tags = 0
  #context = 'none yet'
  #mood = 'good'
  #oracle = new Oracle()
  #items
  #writer
  #violations = []
  #plugged = true
  #off = false
  /** Every pin that was made, in order, and whether it is still in force. */
  #pins = []
  /** Lets through the digests that arrive two requests after they were asked for. */
  #late = []
  /** The prompts that were sent, each of which must be in the log or still queued. */
  #prompts = []
  /** What `hide` was given, latest last. */
  #hidden = []
  /** How many failed turns have been looked at. */
  #failuresSeen = 0

  /** @param count - notes what happened, for the report. */
  constructor(count) {
    this.count = count
  }

  async play({ route, storage, eager, otherRoute, oneSlot, byteLimit, files, seed, actions }) {
    this.#items = new Items(this.count)
    this.#writer = new Writer(seed)
    this.files = files
    this.oneSlot = oneSlot
    this.route = this.#routeNamed(route)
    const digestRoute = oneSlot ? MODELS.pro : { provider: 'anthropic', model: 'small' }
    this.host = await Host.start({
      storage,
      oneSlot,
      maxBytes: byteLimit ? MAX_BYTES : Infinity,
      config: {
        qualityWindowTokens: 5000,
        keepTurns: 2,
        minChars: 600,
        digest: {
          everyTurns: eager ? 1 : 4,
          llm: {
            timeoutMs: 40,
            maxTranscriptChars: 4000,
            ...(otherRoute && { provider: digestRoute.provider, model: digestRoute.model }),
          },
        },
      },
      digester: request => this.#digest(request),
      before: async host => {
        await mountMentions(host)
        if (files) await host.mountFiles()
        host.ctx.systemPrompt.context({ name: 'state', order: 1, text: () => this.#context })
        host.ctx.on('llm/stream', (options, next) => (this.#sending(options), next()))
        host.tool('shoot', ({ key }) => ({ blocks: [{ type: 'text', text: host.texts[key] }, IMAGE] }))
        host.tool('halt', () => {
          this.chat.agent.cancel({ kind: 'user' }, { keepInbox: true })
          return { blocks: [{ type: 'text', text: 'halted' }] }
        })
      },
    })
    try {
      this.chat = await this.host.chat({ route: this.route })
      for (const action of [{ do: 'turn', opener: 'user', steps: [], end: 'answer' }, ...actions]) {
        await unlessHung(working.run(this.chat, async () => this[action.do](action)))
        this.count(`action: ${action.do}`)
        await this.#check()
      }
      this.count('folds', this.chat.packets.length)
      this.count('stubs', this.chat.stubs.length)
      this.count('waits with a message in the log', this.chat.events.filter(isRebuilt).length)
      this.count('recall notes', this.chat.events.filter(event => isNote(event.data.content?.[0]?.text)).length)
      this.count('refusals for want of a slot', this.host.provider.busyRefusals)
      this.count('messages that lost images', this.chat.replacements.filter(hasLostImages).length)
      const packets = this.chat.packets.map(event => JSON.stringify(event.data.content))
      this.count('packets with a needed result', packets.filter(text => text.includes('The output of ')).length)
      this.count('packets with file text', packets.filter(text => text.includes('File text as it stood')).length)
      this.count('requests', this.host.provider.main.length)
    } finally {
      await unlessHung(this.host.stop())
    }
  }

  #tag() {
    return `tag${++this.#tags}x`
  }

  /** The scripted provider has one slot for all models, so they must then all be one seller's. */
  #routeNamed(name) {
    return this.oneSlot && name !== 'flash' ? ROUTES.pro : ROUTES[name]
  }

  /** Checks a request as it leaves the plugin, whether or not the provider will take it. */
  #sending({ messages, purpose }) {
    if (!this.#plugged) return
    const chat = working.getStore() ?? this.chat
    const contents = messages.map(message => message.content)
    const isNative = purpose !== undefined && !/dshcs:digest/.test(JSON.stringify(contents.at(-1)))
    const aside = isNative ? 'a request for a native summary' : 'a side request'
    const what = purpose === undefined ? 'a step' : aside
    this.#noting(() => {
      assertHoldsNothingHidden(chat, contents, what)
      assert.ok(!JSON.stringify(contents).includes(UNREAD), `${what} holds a line that was never read`)
    })
  }

  /** A throw within a request would only look like a provider error, so it is kept. */
  #noting(check) {
    try {
      return check()
    } catch (error) {
      this.#violations.push(error)
    }
  }

  async #digest(request) {
    const refs = wantedRefs(request)
    const mood = this.#mood
    if (refs.length === 0) return { text: `A native summary of ${markersIn(request.messages).join(' ')}.` }
    this.count(`digest: ${mood}`)
    const answered = mood === 'partial' ? refs.filter((_, at) => at % 2 === 1) : refs
    const chat = working.getStore() ?? this.chat
    const entries = this.#noting(() => this.#writer.entriesFor(chat, request, answered)) ?? []
    const text = JSON.stringify(entries)
    this.#noting(() => this.#items.assertOffered(chat, request))
    if (mood === 'down') throw new Refusal(503, 'injected')
    if (mood === 'hung') await new Promise(() => {})
    if (mood === 'slow') await sleep(8)
    if (mood === 'late') await new Promise(arrive => this.#late.push({ arrive, requests: 2 }))
    const useless = USELESS[mood]?.(text, request)
    if (useless) return useless
    this.#oracle.digested(request, answered)
    this.#items.given(request, entries)
    if (answered.some(ref => ref.includes('-'))) this.count('digests of several turns')
    return ODD[mood]?.(text) ?? { text }
  }

  /** A reply that first checks the request. */
  #checked(reply) {
    return async request => {
      for (const digest of this.#late) if (--digest.requests === 0) digest.arrive()
      this.#noting(() => {
        this.#oracle.assertAnchored(this.chat, request)
        this.#oracle.assertNoteIsNew(this.chat, request, this.#items.lines)
        if (this.#plugged && !this.#off) this.#oracle.assertPinned(this.chat, request, this.#pins)
        assertTrueGauge(this.chat)
      })
      // A real reply takes time, in which a digest can land and a Stop can come.
      await tick()
      return reply(request)
    }
  }

  #step({ outputs, reasoning, steer, context, instructions, reads, rereads }, request) {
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
      return { key: this.#output(SCRIPTS[script](chars, this.#tags + 1)), fail, ...(image && { tool: 'shoot' }) }
    })
    const again = rereads ? this.#rereads(rereads, request) : []
    const read = reads && this.files ? [this.#read()] : []
    return { calls: [...emit(...calls).calls, ...again, ...read], reasoning: reasoning ? prose(600, this.#tags) : '' }
  }

  /** Gives the test tool an output to print, and returns its key. */
  #output(body) {
    const key = this.#tag()
    this.host.texts[key] = `${key} out${this.#tags}x\n${body}\nout${this.#tags}x`
    return key
  }

  /** A call that reads all of a new file but its last line. */
  #read() {
    const name = `${this.#tag()}.txt`
    writeFileSync(
      join(this.host.root, name),
      `out${this.#tags}x\n${prose(300, this.#tags).replaceAll('\n', ' ')}\n${UNREAD}\n`,
    )
    return { name: 'read', args: { file_path: name, limit: 2 } }
  }

  /** Calls for the latest results that `request` lacks, hidden ones too. */
  #rereads(by, request) {
    const shown = textOf(request)
    const lost = withHiding(this.chat).flatMap(({ message, markers }) => {
      const number = markers.find(marker => marker.startsWith('out'))?.match(/\d+/)[0]
      const body = this.host.texts[`tag${number}x`]?.split('\n').slice(1, -1).join('\n')
      return body && !shown.includes(body) ? [{ message, number, body }] : []
    })
    return lost.slice(-3).map(({ message, number, body }) => {
      this.count(`re-reads by ${by}`)
      if (by === 'expand') return { name: 'context_steady_expand', args: { ref: resultRefOf(message) } }
      if (by === 'search') return { name: 'context_steady_search', args: { query: `out ${number}` } }
      return { name: 'emit', args: { key: this.#output(body) } }
    })
  }

  async turn({ opener, steps, end, mood, stopAt, hides, images = 0, paste, asksAbout, rule, ending }) {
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
      'too many bytes': [refuse(413, 'injected'), answer],
      'cut off': [() => ({ ...answer(), finish: 'max-tokens' })],
    }
    this.count(`turn end: ${end}`)
    const replies = [...steps.map(step => request => this.#step(step, request)), ...endings[end]]
    const usual = this.#mood
    this.#mood = mood ?? usual
    // It spells the tag apart, since each message holds one tag of its own.
    const question = asksAbout === undefined ? '' : `: what was tag ${asksAbout % (this.#tags + 1)}?`
    const prompt = [
      `Prompt ${this.#tag()}${question}`,
      rule && ruleOf(`rule${this.#tags}x`),
      ending && endingOf(`end${this.#tags}x`),
      paste && prose(6000, this.#tags),
    ]
      .filter(Boolean)
      .join('\n')
    this.#prompts.push(prompt)
    const refusals = this.host.provider.refusals.length
    const turn = this.chat.say(
      [{ type: 'text', text: prompt }, ...Array(images).fill(IMAGE)],
      replies.map(reply => this.#checked(reply)),
      OPENERS[opener],
    )
    const [, , hidden] = await Promise.all([
      turn,
      stopAt !== undefined && this.#stop(turn, stopAt),
      hides && this.#hideLater(hides),
    ])
    if (hidden) await assertReadable(this.chat, 'hide', hidden)
    if (!this.#plugged) this.host.provider.refusals.length = refusals
    await tick()
    this.#mood = usual
  }

  async #hideLater({ at, target }) {
    for (let left = at; left > 0; left--) await tick()
    const ref = await this.#hide(target)
    if (ref && this.chat.agent.status !== 'idle') this.count('hidden in the middle of a turn')
    return ref
  }

  /** The ref of a target, as a person would type it. */
  #refOf({ of, back }) {
    const originals = withHiding(this.chat)
    const results = originals.filter(({ event }) => event.type === 'tool/result')
    if (of === 'result' && results.length > 0) return resultRefOf(results.at(-1 - (back % results.length)).message)
    const turns = originals.at(-1).turn
    const turn = turns - (back % turns)
    return of === 'turns' && turn > 1 ? `${turn - 1}-${turn}` : `${turn}`
  }

  /** @returns the ref, if it is now hidden. */
  async #hide(target) {
    const ref = this.#refOf(target)
    const reply = await this.command({ line: `hide ${ref}` })
    if (reply.kind !== 'success') return undefined
    this.count('hidden')
    this.#hidden.push(ref)
    return ref
  }

  async hide({ target }) {
    const ref = await this.#hide(target)
    if (ref) await assertReadable(this.chat, 'hide', ref)
  }

  /** Takes back a `hide`, or names something that may be part of one or hold several. */
  async unhide({ back, target }) {
    if (this.#hidden.length === 0) return
    const ref = target ? this.#refOf(target) : this.#hidden.at(-1 - (back % this.#hidden.length))
    const reply = await this.command({ line: `unhide ${ref}` })
    if (reply.kind !== 'success') return
    this.count('unhidden')
    await assertReadable(this.chat, 'unhide', ref)
  }

  /** Presses Stop as the web UI does. */
  async #stop(turn, ticks) {
    let ended = false
    void turn.then(() => (ended = true))
    // With a working directory, DSH alone drops a prompt at a Stop that comes while it waits for the disk.
    const from = this.chat.events.length
    const isLogged = () => this.chat.events.slice(from).some(event => event.type === 'user/message')
    while (this.files && !ended && !isLogged()) await tick()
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
    const { provider, model } = (this.route = this.#routeNamed(route))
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

  /** Pins the start of a result, or the prompt and the answer of a turn. */
  async pinPassage({ target }) {
    const ref = this.#refOf({ ...target, of: target.of === 'result' ? 'result' : 'turn' })
    const isResult = ref.startsWith('dshcs')
    const named = withHiding(this.chat).filter(({ event, message, turn }) =>
      isResult ? resultRefOf(message) === ref : turn === Number(ref) && event.type !== 'tool/result',
    )
    const reply = await this.command({ line: `pin ${ref}${isResult ? ' length 40' : ''}` })
    if (reply.kind === 'success') this.#pins.push({ seqs: named.map(({ event }) => event.seq), inForce: true })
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
    const excuses = [INJECTED, UNBOUND, ...(this.#plugged && !this.#off ? [] : [TOO_LARGE])]
    const failures = chat.failures.slice(this.#failuresSeen)
    this.#failuresSeen += failures.length
    assert.deepEqual(
      failures.filter(({ kind, error }) => kind === 'error' && !excuses.some(excuse => excuse.test(error.message))),
      [],
      'a turn failed',
    )
    assert.deepEqual(this.host.provider.refusals, [], 'the provider refused a request')
    assertTrueGauge(chat)
    this.#oracle.assertAuthority(chat)
    this.#items.assertPackets(chat)
    this.#oracle.assertDelivered(chat, this.#prompts)
    await assertReopens(chat)
    if (!this.#plugged) return
    // Status suggests `hide` after a turn that the provider has refused.
    const isOfRefusal = problem => [INJECTED, UNBOUND, TOO_LARGE].some(message => message.test(problem))
    assert.deepEqual(
      (await chat.status()).problems.filter(problem => !isOfRefusal(problem)),
      [],
    )
    await assertNothingLost(
      chat,
      withHiding(chat).filter(original => !original.withheld),
    )
    await assertOutOfReach(chat)
  }
}
