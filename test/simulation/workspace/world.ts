import assert from 'node:assert/strict'
import { AsyncLocalStorage } from 'node:async_hooks'
import { join } from 'node:path'
import { conversationTag } from '../../../src/core/log/refs.ts'
import { blocksOf, originalsOf, resultRefOf } from '../../support/audit.ts'
import { clock } from '../../support/clock.ts'
import { fakePassword } from '../../support/fake-keys.ts'
import { emit, erase, Host, store } from '../../support/host.ts'
import { mention, mountMentions } from '../../support/mentions.ts'
import { notingDigester, textOf } from '../../support/provider.ts'
import { prose } from '../../support/text.ts'
import { Account, Oracle } from './oracle.ts'

/** The conversation for which work is being done, since a side request need not name it. */
const working = new AsyncLocalStorage()

const among = (list, at) => list[at % list.length]
const questionOn = topic => `Which port did the ${topic} database use?`
const calling = (tool, args) => ({ calls: [{ name: `context_steady_${tool}`, args }] })
const turnsOf = chat => chat.events.filter(event => event.type === 'turn/start').length

/** Plays one sequence over several conversations, and shows the oracle every request that the provider gets. */
export class World {
  #marks = 0
  #violations = []
  /** By conversation and turn, what a faithful digest says. */
  #notes = new Map()
  /** By conversation, the refs of its turns and results. They stay known after it is deleted. */
  #refs = new Map()
  #doing = 'start'

  /** @param count - notes what happened, for the report. */
  constructor(count) {
    this.count = count
  }

  async play({ storage, onByConfig, openings, actions }) {
    this.oracle = new Oracle(onByConfig, this.count)
    this.host = await Host.start({
      storage,
      config: {
        qualityWindowTokens: 10_000,
        activationThresholdTokens: 0,
        keepTurns: 1,
        digest: { everyTurns: 2 },
        recall: { workspace: onByConfig },
      },
      digester: request => this.#digest(request),
      before: mountMentions,
    })
    const { provider } = this.host
    const serve = provider.serve.bind(provider)
    provider.serve = request => (this.#inspect(request), serve(request))
    try {
      for (const action of [...openings.map(opening => ({ do: 'start', who: 0, ...opening })), ...actions]) {
        const account = among(this.#living, action.who)
        const watcher = this.#watcherOf(action, account)
        // The person's search has the workspace read, and sends nothing.
        if (watcher) await this.#command(watcher, 'search database')
        await this.#do(action, account)
        if (watcher) await this.#do({ do: 'search', topic: '', follows: true }, watcher)
        if (this.#violations.length > 0) break
      }
    } finally {
      await this.host.stop()
    }
    if (this.#violations.length > 0) throw this.#violations[0]
  }

  async #do(action, account) {
    this.#doing = action.do
    await this[action.do](action, account)
    this.count(`action: ${action.do}`)
  }

  #watcherOf({ watcher }, watched) {
    if (watcher === undefined) return undefined
    const neighbours = this.#living.filter(each => each !== watched && each.workspace === watched.workspace)
    return among(neighbours, watcher)
  }

  get #living() {
    return this.oracle.accounts.filter(account => !account.isDeleted)
  }

  /** A throw within a request would only look like a provider error, so it is kept. */
  #inspect(request) {
    const account = this.oracle.accounts.find(({ id }) => id === request.sessionId) ?? working.getStore()
    this.count(request.side ? 'side requests' : 'requests')
    try {
      for (const message of request.messages) this.oracle.admit(account, textOf({ messages: [message] }), this.#doing)
    } catch (error) {
      this.#violations.push(error)
    }
  }

  /** It repeats the marked lines of each turn, as far as the request shows their markers. */
  #digest(request) {
    const shown = textOf(request)
    const isShown = line => this.oracle.markersIn(line).every(marker => shown.includes(marker))
    const visible = notes => Object.fromEntries(Object.entries(notes).map(([key, all]) => [key, all.filter(isShown)]))
    const byTurn = Object.entries(this.#notes.get(working.getStore()) ?? {})
    return notingDigester(Object.fromEntries(byTurn.map(([turn, notes]) => [turn, visible(notes)])))(request)
  }

  #mark(account, kind, turn) {
    const marker = kind === 'credential' ? fakePassword() : `${kind}${++this.#marks}x`
    if (kind === 'credential') this.oracle.credentials.add(marker)
    account.written.set(marker, turn)
    return marker
  }

  async #create(workspace, parent) {
    const meta = { cwd: join(this.host.root, `workspace-${workspace}`) }
    if (parent) Object.assign(meta, { origin: 'subagent', parentSession: parent.id })
    const { id } = await this.host.chat({ meta })
    const account = new Account(id, workspace, parent)
    this.oracle.accounts.push(account)
    return account
  }

  /** Opens it again if it is closed. */
  async #chatOf(account) {
    return this.host.chats.get(account.id) ?? working.run(account, () => this.host.resume(account.id))
  }

  async #command(account, line) {
    const chat = await this.#chatOf(account)
    const reply = await working.run(account, () => chat.command(`/context-diet ${line}`))
    return reply.kind === 'success'
  }

  /** Runs a turn, and tells the oracle what it has put in the log. */
  async #turn(account, run) {
    const chat = await this.#chatOf(account)
    const [turn, packets] = [turnsOf(chat) + 1, chat.packets.length]
    await working.run(account, () => run(chat, turn))
    assert.deepEqual(chat.failures, [], 'a turn failed')
    this.count('folds', chat.packets.length - packets)
    const originals = originalsOf(chat)
    for (const { message } of originals.filter(original => original.turn === turn)) {
      const text = blocksOf(message).map(block => block.text ?? block.arguments)
      this.oracle.logged(account, turn, text.join('\n'))
    }
    const results = originals.filter(({ event }) => event.type === 'tool/result')
    this.#refs.set(account, { turns: turn, results: results.map(({ message }) => resultRefOf(message)) })
  }

  #say(account, prompt, replies) {
    return this.#turn(account, chat => chat.say(prompt, replies))
  }

  async start(action) {
    await this.work(action, await this.#create(action.workspace))
  }

  /** A credential is named once, in the prompt or in the output. The answer then repeats it bare. */
  work({ topic, rule, credential }, account) {
    return this.#turn(account, (chat, turn) => {
      const mark = kind => this.#mark(account, kind, turn)
      const password = credential !== 'none' && mark('credential')
      const named = where => (credential === where ? [`DB_PASSWORD=${password}`] : [])
      const rules = rule ? [`Never use ${mark('rule')}.`] : []
      const prompt = [`Ticket ${mark('said')} is about the ${topic} database port.`, ...rules, ...named('typed')]
      const finding = `The ${topic} database port is ${mark('out')}`
      const login = password ? ` and took ${password}` : ''
      const answer = `The ${topic} database listens on port ${mark('answer')}${login}.`
      const notes = { rules, toolEvidence: [finding], decisions: [answer] }
      this.#notes.set(account, { ...this.#notes.get(account), [turn]: notes })
      this.host.texts[this.#marks] = [finding, ...named('printed'), prose(1500, this.#marks)].join('\n')
      return chat.say(prompt.join('\n'), [emit({ key: this.#marks }), { text: answer }])
    })
  }

  pin(_, account) {
    return this.#command(account, `pin Keep the database on ${this.#mark(account, 'pin')}.`)
  }

  ask({ topic }, account) {
    return this.#say(account, questionOn(topic))
  }

  search({ topic, follows }, account) {
    const follow = ({ messages }) => {
      const ref = /dshcs:[\w:.-]+@\w+/.exec(messages.at(-1).content)?.[0]
      return follows && ref ? calling('expand', { ref }) : { text: 'Done.' }
    }
    return this.#say(account, 'Look it up.', [calling('search', { query: questionOn(topic), limit: 20 }), follow])
  }

  /** The model tries a ref of any conversation that there has been. */
  expand({ whom, at, ref: kind }, account) {
    const [other, { turns, results }] = among([...this.#refs], whom)
    const one = `dshcs:digest:${1 + (at % turns)}`
    const ref = { turn: one, result: among(results, at) ?? one }[kind] ?? `dshcs:digest:1-${turns}`
    const args = { ref: `${ref}@${conversationTag(other.id)}`, ...(kind === 'talk' && { only: 'talk' }) }
    return this.#say(account, 'Read it.', [calling('expand', args)])
  }

  async memory({ isOn }, account) {
    assert.ok(await this.#command(account, `memory ${isOn ? 'on' : 'off'}`))
    this.oracle.switches.set(account.workspace, isOn)
  }

  /** DSH lets the person mention a conversation of any workspace. */
  async mention({ whom }, account) {
    const other = among(this.#living, whom)
    if (other === account || !this.#refs.has(other)) return
    account.named.add(other)
    await this.#turn(account, (chat, turn) => ((account.mentionsIn = turn), mention(chat, other.id)))
  }

  /** What is taken over is in the new log from the command on, even if the first message `waits`. */
  async continue({ workspace, byId, waits }, wanted) {
    const account = await this.#create(workspace)
    if (await this.#command(account, `continue ${byId ? wanted.id : ''}`)) {
      const { events } = await this.#chatOf(account)
      const taken = JSON.stringify(events.filter(event => !event.type.startsWith('command/')))
      const from = this.#living.find(each => each !== account && taken.includes(each.id))
      if (from?.workspace === workspace) account.named.add(from)
      this.oracle.admit(account, taken, 'continue')
    }
    if (!waits) await this.#say(account, 'Go on.')
  }

  async fork(_, account) {
    if (account.parent || !this.#refs.has(account)) return
    const chat = await this.#chatOf(account)
    const { id } = await this.host.fork(chat, { cwd: chat.session.header.cwd })
    const fork = account.forkedAs(id)
    this.oracle.accounts.push(fork)
    this.#notes.set(fork, this.#notes.get(account))
    this.#refs.set(fork, this.#refs.get(account))
  }

  async subagent(_, account) {
    await this.#chatOf(account)
    await this.#say(await this.#create(account.workspace, account), 'Run the tests.')
  }

  async fold(_, account) {
    const chat = await this.#chatOf(account)
    const before = chat.packets.length
    for (let turns = 0; chat.packets.length === before; turns++) {
      assert.ok(turns < 20, 'there is no fold')
      await this.#say(account, 'Go on.', [emit({ chars: 7000, seed: ++this.#marks })])
      await this.#command(account, 'now')
    }
  }

  async hide({ at }, account) {
    const turn = 1 + (at % (this.#refs.get(account)?.turns ?? 1))
    if (!(await this.#command(account, `hide ${turn}`))) return
    account.hiddenTurns.add(turn)
    this.count('hidden')
  }

  async unhide({ who, at }) {
    const account = among(
      this.#living.filter(each => each.hiddenTurns.size > 0),
      who,
    )
    const turn = account && among([...account.hiddenTurns], at)
    if (!account || !(await this.#command(account, `unhide ${turn}`))) return
    account.hiddenTurns.delete(turn)
    this.count('unhidden')
  }

  async close(_, { id }) {
    if (this.host.chats.has(id)) await store(this.host.chats.get(id))
  }

  async delete(_, account) {
    if (this.#living.length === 1) return
    await erase(this.host.chats.get(account.id) ?? { id: account.id, host: this.host })
    account.isDeleted = true
  }

  async restart() {
    this.host = await this.host.restart()
    if (!this.host.options.storage) this.oracle.switches.clear()
  }

  /** Long enough for the listing of stored conversations to be outdated. */
  pause() {
    clock.advance(5)
  }
}
