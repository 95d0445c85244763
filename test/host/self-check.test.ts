import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import * as steady from '../../index.ts'
import { assertSound } from '../support/audit.ts'
import { emit, open, since, SMALL } from '../support/host.ts'
import { Refusal } from '../support/provider.ts'
import { prose } from '../support/text.ts'

const doctor = async chat => (await chat.command('/context-steady doctor')).text

/** Has this host's sessions run `changed(original, ...args)` in place of a method. */
const sessionsWith = (method, changed) => ({
  change({ chat }, t) {
    const { prototype } = chat.session.constructor
    const original = prototype[method]
    t.mock.method(prototype, method, function (...args) {
      return changed(original.bind(this), ...args)
    })
  },
})

/** A host that passes each event through `changed`. */
const appendsWith = changed => sessionsWith('append', (append, ...entry) => append(...changed(...entry)))

/** A host that does something else with our replaces, and with nobody else's. */
const replacesWith = changed =>
  appendsWith((type, data, intent) => {
    const isOurs = intent?.surfaceOp?.op === 'replace' && type !== 'system/message'
    return isOurs ? changed(type, data, intent) : [type, data, intent]
  })

/** A host whose `ctx.on` treats the plugin's listeners as `changed(on, ...args)` does. */
const listensWith = changed => ({
  plugin: {
    ...steady,
    // Under its own name it would take this wrapper for the 0.1 plugin.
    name: 'wrapped',
    apply: (ctx, config) => steady.apply(ctx.extend({ on: (...args) => changed(ctx.on.bind(ctx), ...args) }), config),
  },
})

const without = event => listensWith((on, name, ...rest) => on(name === event ? 'renamed' : name, ...rest))

const serviceWith = (name, changes) => ({ change: ({ host }) => Object.assign(host.ctx.get(name), changes) })

const refuse = () => assert.fail('not on this host')

/** Each with what doctor must name. */
const UNSAFE = {
  'sessions cannot be made apart from the store': [
    'a scratch session',
    { change: ({ chat }, t) => t.mock.method(chat.session.constructor, 'create', refuse) },
  ],
  'the log cannot be read from a given event on': [
    'reading the log',
    sessionsWith('snapshotEvents', (snapshot, from) => (from === undefined ? snapshot() : undefined)),
  ],
  'the meter gives a total alone': ['the meter', serviceWith('tokenMeter', { measure: () => ({ surfaceTokens: 9 }) })],
  'the meter has renamed its price': [
    'the meter',
    serviceWith('tokenMeter', {
      measure: session => ({ nodes: session.surface.nodes.map(seq => ({ seq, cost: 1 })) }),
    }),
  ],
  'a replace is spelled anew': ['a stub', replacesWith(refuse)],
  'a replace is taken for an append': ['a stub', replacesWith((type, data) => [type, data, { surfaceOp: 'append' }])],
  'the shadow price is refused': [
    'a stub',
    appendsWith((type, ...rest) => (type === 'compaction/prune' ? refuse() : [type, ...rest])),
  ],
  "a source's sections are dropped": [
    'a fold',
    replacesWith((type, data, intent) => [
      type,
      data.source ? { ...data, source: { kind: data.source.kind } } : data,
      intent,
    ]),
  ],
  "plugins' messages are not sent": [
    'a fold',
    sessionsWith('deriveMessages', derive => derive().filter(message => !message.source.kind.startsWith('plugin:'))),
  ],
  'our events are refused when the log is next opened': [
    'reopening the log',
    {
      change({ chat: { session } }, t) {
        const { create } = session.constructor
        t.mock.method(session.constructor, 'create', (id, seed) => (seed ? refuse() : create(id)))
      },
    },
  ],
  'prepend is ignored': ['the order of listeners', listensWith((on, name, listener) => on(name, listener))],
  'a listener is refused': [
    'event agent/pre-step',
    listensWith((on, name, ...rest) => (name === 'agent/pre-step' ? refuse() : on(name, ...rest))),
  ],
  'a step has a new payload': [
    'event agent/pre-step',
    listensWith((on, name, listener, options) => {
      return on(
        name,
        name === 'agent/pre-step' ? (payload, next) => listener({ step: payload }, next) : listener,
        options,
      )
    }),
  ],
  'the step has a new name': ['event agent/pre-step', without('agent/pre-step')],
  'requests cannot be intercepted': ['event llm/stream', without('llm/stream')],
  'events of the log are not announced': ['event session/event', without('session/event')],
  'tools are registered in a new way': [
    'registering context_steady_expand',
    { before: ({ ctx }) => (ctx.tools.register = refuse) },
  ],
  'a session cannot be found by its id': ['service sessions', serviceWith('sessions', { get: undefined })],
}

const provides = (name, service) => ({ before: ({ ctx }) => ctx.provide(name, service) })

const POORER = {
  'the coming model is not announced': ['event system-prompt/assemble', without('system-prompt/assemble')],
  'storage opens in a new way': ['service storageDomain', provides('storageDomain', {})],
  'files are read in a new way': ['service fs', provides('fs', { resolve: refuse, stat: refuse })],
  'routes are registered in a new way': ['service webServer', provides('webServer', {})],
  'closed logs are read in a new way': [
    'service sessionPersistence',
    serviceWith('sessionPersistence', { open: undefined }),
  ],
}

/** Works on a host that is changed so, for long enough to fold and to stub. */
async function workOn(t, { change, ...options }) {
  const config = { ...SMALL, mode: 'always', keepTurns: 1 }
  const opened = await open(t, { config, native: false, ...options })
  change?.(opened, t)
  await opened.chat.work(2, 300)
  await opened.chat.say(
    'Read on.',
    Array.from({ length: 12 }, (_, seed) => emit({ chars: 12_000, seed })).map(reply => ({
      ...reply,
      reasoning: prose(6000),
    })),
  )
  await opened.chat.say('What did part 1 print?')
  assert.deepEqual(opened.chat.failures, [])
  const ours = opened.chat.events.filter(event =>
    /context-steady|compaction\/prune/.test(JSON.stringify([event.type, event.data.source, event.data.message])),
  )
  return { ...opened, ours }
}

for (const [difference, [named, host]] of Object.entries(UNSAFE)) {
  test(`where ${difference}, nothing is written, no turn fails, and doctor names it`, since('0.2.1'), async t => {
    const { chat, provider, ours } = await workOn(t, host)
    assert.deepEqual([ours, provider.side], [[], []])
    assert.match((await chat.command('/context-steady')).text, /the self-check failed on .*, so nothing is written/)
    assert.match(await doctor(chat), new RegExp(`^  FAILED ${named}: .+ Nothing is written\\.$`, 'm'))
  })
}

for (const [difference, [named, host]] of Object.entries(POORER)) {
  test(`where ${difference}, only that is lost, and doctor names it`, since('0.2.1'), async t => {
    const { chat } = await workOn(t, host)
    assert.ok(chat.packets.length > 0 && chat.stubs.length > 0)
    assert.match(await doctor(chat), new RegExp(`^Writing: on$[^]*^  Without ${named}: .+ This costs only `, 'm'))
  })
}

test('a failed self-check shows in the footer', async t => {
  let handler
  const before = ({ ctx }) => {
    ctx.provide('webServer', { register: route => ((handler ??= route.handler), () => {}) })
    ctx.provide('connection', { requestRejection: () => undefined })
  }
  const { chat } = await workOn(t, { ...UNSAFE['the meter gives a total alone'][1], before })
  let body
  const response = { once() {}, writeHead() {}, end: text => (body = text) }
  await handler({ method: 'GET', url: `/?session=${chat.id}`, headers: {} }, response)
  assert.match(JSON.parse(body).footer, /⚠ paused: self-check failed on the meter$/)
})

test('on the real DSH the self-check passes, and leaves no trace in storage, the sessions or the provider', async t => {
  const { host, chat, provider } = await open(t, { config: SMALL, storage: true })
  const announced = []
  for (const event of ['created', 'event', 'flush', 'disposed']) {
    host.ctx.on(`session/${event}`, session => void announced.push(session.id))
  }
  await chat.fold()
  const requests = provider.requests.length
  const report = await doctor(chat)
  assert.match(
    report,
    /^Writing: on\nSelf-check passed: a scratch session, .*a stub, a fold, .*the order of listeners/m,
  )
  assert.doesNotMatch(report, /FAILED/)
  await assertSound(chat)

  assert.deepEqual([...new Set(announced)], [chat.id])
  assert.deepEqual(
    host.ctx.sessions.list().map(session => session.id),
    [chat.id],
  )
  assert.equal(provider.requests.length, requests)
  const files = readdirSync(host.root, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())
  assert.ok(files.length >= 2)
  for (const path of files.map(file => join(file.parentPath, file.name))) {
    assert.doesNotMatch(path + readFileSync(path, 'utf8'), /context-steady-check|A prompt that stays/)
  }
})

test('doctor gives versions, route, prices, other compactors and the last error, and quotes nothing', async t => {
  const digester = request => {
    throw new Refusal(
      400,
      `cannot read ${request.messages
        .map(message => message.content)
        .join()
        .match(/zebra \w+/)}`,
    )
  }
  const { chat } = await open(t, { config: SMALL, digester })
  await chat.say('The zebra merger is secret.')
  await chat.work(9)
  assert.match((await chat.status()).lastDigestError, /zebra merger/)
  const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'))
  const report = await doctor(chat)
  assert.match(report, new RegExp(`^dsh-context-steady ${version}; DSH `))
  assert.match(report, /^Route: deepseek-official\/deepseek-v4-flash\nPrices: hit 0\.00\d.* Source: \w/m)
  assert.match(report, /^Others that may rewrite history: .*compaction/im)
  assert.match(report, /^Last error: digests: INVALID_REQUEST$/m)
  assert.doesNotMatch(report, /zebra|part \d/)
})

test('one error in a listener stops writing only until that listener works again', async t => {
  let broken = true
  const { plugin } = listensWith((on, name, listener, options) => {
    const flaky = (payload, next) => listener(broken ? {} : payload, next)
    return on(name, name === 'agent/pre-step' ? flaky : listener, options)
  })
  const { chat } = await open(t, { config: SMALL, plugin })
  await chat.work(1)
  assert.match(await doctor(chat), /FAILED event agent\/pre-step/)
  broken = false
  await chat.fold()
  await assertSound(chat)
})

test("doctor cuts an error of ours before a file's name", async t => {
  const { host, chat } = await open(t, { config: SMALL, native: false })
  await chat.work(1)
  t.mock.method(host.ctx.tokenMeter, 'measure', () => assert.fail('cannot read Merger/plan b.md'))
  await chat.work(9)
  assert.match(await doctor(chat), /^Last error: cannot read …$/m)
})
