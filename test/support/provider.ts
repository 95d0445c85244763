import { hash } from 'node:crypto'
import { get_encoding } from 'tiktoken'
import { nextSignature, signatureProblem } from './signatures.ts'
import './clock.ts'
import { filler } from './text.ts'

let encoding

/** o200k tokens, counted apart from the plugin's own counter. */
export function o200k(text) {
  encoding ??= get_encoding('o200k_base')
  let tokens = 0
  for (const [slice] of text.matchAll(/[^]{1,2000}/gu)) tokens += encoding.encode_ordinary(slice).length
  return tokens
}

export const MODELS = {
  flash: {
    provider: 'deepseek-official',
    model: 'deepseek-v4-flash',
    price: { hit: 0.006, miss: 0.3, output: 1.2 },
    lifetime: 24 * 60,
  },
  pro: {
    provider: 'deepseek-official',
    model: 'deepseek-v4-pro',
    price: { hit: 0.044, miss: 1.32, output: 3.96 },
    lifetime: 24 * 60,
  },
  anthropic: {
    provider: 'anthropic',
    model: 'claude-sonnet',
    price: { hit: 0.3, miss: 3.75, output: 15 },
    lifetime: 5,
  },
}

/** A Claude that signs its thinking over all that came before it. */
export const SIGNING = { ...MODELS.anthropic, model: 'claude-fable-5-1' }

const modelNamed = name => [...Object.values(MODELS), SIGNING].find(({ model }) => model === name) ?? MODELS.flash

export class Refusal extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

const partsOf = message => [
  message.content ?? '',
  message.reasoning_content ?? '',
  ...(message.tool_calls ?? []).flatMap(call => [call.function.name, call.function.arguments]),
]

const counted = new Map()
const measured = new WeakMap()

function measure(message) {
  if (!measured.has(message)) {
    const key = hash('sha1', JSON.stringify(message), 'base64')
    if (!counted.has(key)) counted.set(key, 4 + partsOf(message).reduce((total, part) => total + o200k(part), 0))
    measured.set(message, {
      key,
      tokens: counted.get(key),
      wellFormed: partsOf(message).every(part => part.isWellFormed()),
    })
  }
  return measured.get(message)
}

function outputTokens({ text, reasoning, calls }) {
  const content = [text, reasoning, ...calls.map(call => call.name + call.arguments)].join('')
  return measure({ content }).tokens - 4
}

/** The refs that a side request asks about. */
export const wantedRefs = request => [
  ...new Set(request.messages.at(-1).content.match(/dshcs:digest:\d+(?:[.-]\d+)?/g)),
]

/** The items that a request shows, as pairs of an id and the rest of the line. */
export const itemsShown = request =>
  [...textOf(request).matchAll(/^\[(n\d+)\] (.*)/gm)].map(([, id, line]) => [id, line])

function entryOf(ref, notesOf) {
  const [, first, last = first] = /(\d+)(?:-(\d+)|\.\d+)?$/.exec(ref)
  const entry = { ref, intent: 'Work' }
  for (let turn = Number(first); turn <= last; turn++) {
    for (const [key, value] of Object.entries(notesOf(turn, ref) ?? {})) {
      entry[key] = Array.isArray(value) ? [...(entry[key] ?? []), ...value] : value
    }
  }
  return entry
}

/**
 * The entries that a faithful model gives for a side request, by ref. `notesOf(turn, ref)` says what each turn yields,
 * with `closes` as `{ text, outcome }` or `{ text, quote }`. An item that starts with `text` is closed by the id that
 * the request shows. One from this same batch has none, so it is left out, or if it is a rule, given as withdrawn.
 */
export function closingById(request, notesOf) {
  const entries = wantedRefs(request).map(ref => entryOf(ref, notesOf))
  const shown = itemsShown(request)
  for (const [at, entry] of entries.entries()) {
    for (const { text, quote } of entry.closes ?? []) {
      const withdrawn = quote ? [{ quote: text, withdrawnBy: quote }] : []
      const overtaken = line => (line === text ? withdrawn : [line])
      for (const earlier of entries.slice(0, at + 1)) {
        for (const key of ['rules', 'decisions', 'toolEvidence', 'risks', 'nextSteps']) {
          earlier[key] &&= earlier[key].flatMap(overtaken)
        }
      }
    }
    entry.closes &&= entry.closes.flatMap(({ text, ...how }) =>
      shown.filter(([, line]) => line.startsWith(text)).map(([id]) => ({ id, ...how })),
    )
  }
  return ref => entries.find(entry => entry.ref === ref)
}

/** A digester that says `notes[turn]` of each turn, in the form that `closingById` takes, and judges all rules. */
export const notingDigester = notes => request =>
  fillerDigester(
    request,
    closingById(request, turn => ({ rules: [], ...notes[turn] })),
  )

/** A digest of about 175 tokens that holds no fact. */
export function fillerEntry(ref) {
  const seed = Number.parseInt(hash('sha1', ref).slice(0, 6), 16)
  const lines = (count, salt) => Array.from({ length: count }, (_, at) => filler(14, seed + salt + at))
  return {
    ref,
    intent: filler(18, seed),
    actions: lines(3, 10),
    decisions: lines(2, 20),
    files: [],
    toolEvidence: lines(1, 30),
    risks: lines(1, 40),
    nextSteps: lines(1, 50),
  }
}

/** Answers a side request at once: `thinking` tokens, and 175 for each span or 2,000 for a native summary. */
export function fillerDigester(request, entry = fillerEntry, thinking = 1000) {
  const refs = wantedRefs(request)
  const ours = refs.length > 0
  return {
    reasoning: filler(1000),
    text: ours ? JSON.stringify(refs.map(ref => entry(ref))) : filler(2000, request.messages.length),
    output: thinking + (ours ? 175 * refs.length : 2000),
  }
}

export const THINKING_TOKENS = 1000
export const TOKENS_PER_SECOND = 60

/**
 * The benchmark's digester, whose replies take time and stop at the request's `maxTokens`.
 * One that `fails` thinks and writes as long as any other, and gives no digest.
 */
export function timedDigester({
  thinking = THINKING_TOKENS,
  tokensPerSecond = TOKENS_PER_SECOND,
  seconds,
  fails = false,
} = {}) {
  return request => {
    const reply = fillerDigester(request, fails ? () => 'Sorry.' : fillerEntry, thinking)
    const output = Math.min(reply.output, request.maxTokens ?? Infinity)
    const finish = output < reply.output ? 'max-tokens' : 'stop'
    return { ...reply, output, finish, seconds: seconds ?? output / tokensPerSecond }
  }
}

/**
 * A scripted model behind a provider that keeps a prefix cache, bills, and refuses what a real one refuses.
 * Requests are in the chat-completions shape. A reply is `{ text, reasoning, calls: [{ name, args, id }], finish }`,
 * with the `seconds` that it takes to write, if any.
 */
export class Provider {
  /** Every request that was answered, with its usage. */
  requests = []
  refusals = []
  /** Minutes, for every model; by default each model's own. */
  lifetime
  /** `refusing` or `queueing`, for a provider that serves one request at a time. */
  oneSlot
  /** How often it has refused for that, and how long steps have stood in its queue. */
  busyRefusals = 0
  queuedMs = 0
  /** A gateway's limit on a request, and a text that a filter refuses. */
  maxBytes
  filtered
  #slot
  #caches = new Map()
  /** By call id, whether the thinking that came with it was signed. */
  #reasoned = new Map()
  #headers = new Map()
  #calls = 0

  constructor({
    script = () => ({ text: 'Done.' }),
    digester = fillerDigester,
    window = 1_000_000,
    lifetime,
    takesSurrogates = false,
    signs = model => model === SIGNING.model,
    reports = usage => usage,
    oneSlot,
    maxBytes = Infinity,
    filtered,
  } = {}) {
    Object.assign(this, { script, digester, window, lifetime, takesSurrogates, signs, reports })
    Object.assign(this, { oneSlot, maxBytes, filtered })
  }

  /** Waits for the provider's slot, if it has only one, and gives the function that frees it. */
  async enter(side) {
    if (!this.oneSlot) return () => {}
    if (this.#slot && this.oneSlot === 'refusing') {
      this.busyRefusals++
      throw new Refusal(429, 'Too many concurrent requests')
    }
    const asked = Date.now()
    while (this.#slot) await this.#slot
    if (!side) this.queuedMs += Date.now() - asked
    const { promise, resolve } = Promise.withResolvers()
    this.#slot = promise
    return () => {
      if (this.#slot === promise) this.#slot = undefined
      resolve()
    }
  }

  get main() {
    return this.requests.filter(request => !request.side)
  }

  get side() {
    return this.requests.filter(request => request.side)
  }

  get last() {
    return this.requests.findLast(request => !request.side)
  }

  /** In dollars. On the strict bill only a whole earlier request, or the system prompt and tools, can hit. */
  bill({ strict = false, requests = this.requests } = {}) {
    return requests.reduce((total, { model, tokens, hit, strictHit, output }) => {
      const { price } = modelNamed(model)
      const cached = strict ? strictHit : hit
      return total + (cached * price.hit + (tokens - cached) * price.miss + output * price.output) / 1e6
    }, 0)
  }

  /** Drops all that it remembers, for measuring memory. */
  forget() {
    this.requests = []
    for (const memory of [this.#caches, this.#reasoned, counted]) memory.clear()
  }

  tokensOf(messages) {
    return messages.reduce((total, message) => total + measure(message).tokens, 0)
  }

  async serve(request) {
    if (this.maxBytes < Infinity && Buffer.byteLength(textOf(request)) + (request.imageBytes ?? 0) > this.maxBytes) {
      throw new Refusal(413, 'Request Entity Too Large')
    }
    if (this.filtered && textOf(request).includes(this.filtered)) throw new Refusal(400, 'Content Exists Risk')
    const units = this.#units(request)
    const tokens = units.reduce((total, unit) => total + unit.tokens, 0)
    const problem =
      this.#problem(request, units) ??
      (tokens > this.window
        ? `This model's maximum context length is ${this.window} tokens, and the request has ${tokens}`
        : undefined)
    if (problem) {
      this.refusals.push(problem)
      throw new Refusal(400, problem)
    }
    const time = Date.now()
    const answer = await (request.side ? this.digester(request) : this.script(request))
    const calls = (answer.calls ?? []).map(({ name, args, id }) => ({
      name,
      id: id ?? `call_${process.pid}_${time}_${++this.#calls}`,
      arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}),
    }))
    const reply = { text: '', reasoning: '', finish: calls.length > 0 ? 'tool-calls' : 'stop', ...answer, calls }
    if (reply.reasoning) for (const call of calls) this.#reasoned.set(call.id, this.signs(request.model))
    const output = reply.output ?? outputTokens(reply)
    if (reply.reasoning && this.signs(request.model)) reply.signature = nextSignature(request)
    const { signal: _signal, ...kept } = request
    const served = { ...kept, time, tokens, output, reply, ...this.#cache(request.model, units, time) }
    this.requests.push(served)
    return served
  }

  #units({ messages, tools = [] }) {
    const system = messages[0]?.role === 'system' ? messages[0].content : ''
    const content = system + JSON.stringify(tools)
    if (!this.#headers.has(content)) this.#headers.set(content, { content })
    return [this.#headers.get(content), ...messages.slice(system ? 1 : 0)].map(measure)
  }

  #problem(request, units) {
    const { messages } = request
    const signs = this.signs(request.model)
    if (signs && signatureProblem(request)) return signatureProblem(request)
    if (!this.takesSurrogates && !units.every(unit => unit.wellFormed)) {
      return 'Invalid request: a string holds a lone surrogate'
    }
    let open = []
    for (const message of messages) {
      if (message.role === 'tool') {
        if (!open.includes(message.tool_call_id)) {
          return 'A tool message must answer a call of the assistant message before it'
        }
        open = open.filter(id => id !== message.tool_call_id)
        continue
      }
      if (open.length > 0) break
      if (message.role === 'user' && message.content === '') return 'A user message must not be empty'
      open = (message.tool_calls ?? []).map(call => call.id)
      // Any Claude lets signed thinking be left out.
      const needsThinking = id => this.#reasoned.has(id) && !(this.#reasoned.get(id) && /claude/.test(request.model))
      if (!signs && !message.reasoning_content && open.some(needsThinking)) {
        return 'The reasoning_content of a thinking turn must be passed back'
      }
    }
    return open.length > 0
      ? 'An assistant message with tool_calls must be followed by a tool message for each'
      : undefined
  }

  #cache(model, units, time) {
    const fresh = at => at !== undefined && time - at <= (this.lifetime ?? modelNamed(model).lifetime) * 60_000
    if (!this.#caches.has(model)) this.#caches.set(model, { next: new Map() })
    let node = this.#caches.get(model)
    let depth = 0
    let hit = 0
    let strictHit = 0
    units.forEach((unit, at) => {
      if (!node.next.has(unit.key)) node.next.set(unit.key, { next: new Map() })
      node = node.next.get(unit.key)
      depth += unit.tokens
      if (fresh(node.sent)) hit = depth
      if (fresh(node.whole) || (at === 0 && fresh(node.sent))) {
        strictHit = depth
        node.whole = time
      }
      node.sent = time
    })
    node.whole = time
    return { hit, strictHit }
  }
}

export const textOf = request => request.messages.flatMap(partsOf).join('\n')

export const occurrences = (request, text) => textOf(request).split(text).length - 1

export const packetOf = request =>
  request.messages.findLast(message => message.role === 'user' && message.content.startsWith('<context_packet>'))
    ?.content

/** Whether `later` begins with all of `earlier`, byte for byte. */
export const extendsRequest = (later, earlier) =>
  earlier.messages.every(
    (message, at) => later.messages[at] && measure(later.messages[at]).key === measure(message).key,
  )

export const isNote = text => text?.startsWith('[context-steady recall:') ?? false
