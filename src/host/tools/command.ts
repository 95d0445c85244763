import { setImmediate as tick } from 'node:timers/promises'
import { type Command, COMMANDS, type Mistake, parseCommand } from '../../core/log/command.ts'
import { Refusal } from '../../core/log/refusal.ts'
import { itemNamed, WORDS_CHARS } from '../../core/notes/items.ts'
import { checkPin, draftPin } from '../../core/notes/pins/check.ts'
import { wordsToMark } from '../../core/notes/pins/verdicts.ts'
import { describeError } from '../../core/text/text.ts'
import { pinsView } from '../../core/view/pins.ts'
import { describeShow, describeStatus } from '../../report/account.ts'
import { describeNext } from '../../report/next.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { describePinned, describePins, describeUnpinned, describeVerdict } from '../../report/pins.ts'
import { describeProblem, describeRefusal, haltedBy } from '../../report/problems.ts'
import { describeHits, describeOriginal } from '../../report/recall.ts'
import { describeMistake, describeSetting } from '../../report/replies.ts'
import type { CommandResult, Context, Invocation } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { afterOlderPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'
import { statsOf } from '../web/stats.ts'
import { takeOver } from '../workspace/continue.ts'
import { describeMemory, forget, isRemembered, memoryView, remember, turnMemory } from '../workspace/memory.ts'
import { doctor } from './doctor.ts'
import { hide } from './hide.ts'
import { shrinkNow } from './now.ts'
import { originalFor, searchFor } from './reach.ts'
import { statusOf } from './status.ts'

const done = (text: string): CommandResult => ({ kind: 'success', text })
const refused = (text: string): CommandResult => ({ kind: 'error', text })

/** Settings and pins take effect through the log: a command that succeeds is read from there, now and at a resume. */
async function run(
  plugin: Plugin,
  t: Phrases,
  command: Command | Mistake,
  invocation: Invocation,
): Promise<CommandResult> {
  const { session } = invocation.agent
  const conversation = plugin.conversations.of(session)
  const { history, pins, lifetimeMs } = conversation
  const halt = haltOf(plugin, conversation)
  switch (command.verb) {
    case 'status':
      return done(describeStatus(t, statusOf(plugin, conversation), statsOf(plugin, conversation, t), lifetimeMs))
    case 'show': {
      const next = describeNext(t, conversation.situation(), halt, lifetimeMs)
      return done(describeShow(t, history, statsOf(plugin, conversation, t).account, next))
    }
    case 'set':
      if (command.settings.off === false && !plugin.config.enabled) throw haltedBy(t, { kind: 'disabled' })
      return done(describeSetting(t, command.settings, halt))
    case 'now':
      if (halt) throw haltedBy(t, halt)
      return shrinkNow(t, conversation, invocation.signal)
    case 'pin':
    case 'correct': {
      const pin = draftPin(conversation, command)
      checkPin(conversation, pin, conversation.situation().limits.packet)
      return done(describePinned(t, history, pin, halt))
    }
    case 'unpin': {
      const pin = pins.all.find(each => each.number === command.number)
      if (!pin) throw new Refusal({ kind: 'no-such-pin', number: command.number })
      return done(describeUnpinned(t, history, pin, halt))
    }
    case 'hide':
    case 'unhide':
      return hide(plugin, t, conversation, command, halt)
    case 'end':
    case 'restore': {
      const { kind, text } = itemNamed(conversation, command.text)
      const lives = command.verb === 'end' && kind === 'rule' && (await isRemembered(plugin, conversation, text))
      return done(
        [describeVerdict(t, command.verb, text, halt), ...(lives ? [t.memory.stillRemembered] : [])].join('\n'),
      )
    }
    case 'rule': {
      const { said, from, to } = wordsToMark(history, command.citation)
      if (to - from > WORDS_CHARS) throw new Refusal({ kind: 'rule-too-long', limit: WORDS_CHARS })
      return done(
        describeVerdict(t, 'rule', history.work.said.find(each => each.key === said)!.text.slice(from, to), halt),
      )
    }
    case 'pins':
      return done(describePins(t, pinsView(conversation.situation())))
    case 'search':
      return done(describeHits(t, await searchFor(plugin, conversation, { query: command.text }, t)))
    case 'expand':
      return done(describeOriginal(t, await originalFor(plugin, conversation, command.text, false)))
    case 'remember':
      return done(await remember(plugin, t, conversation, command.text, invocation.signal))
    case 'forget':
      return done(await forget(plugin, t, conversation, command.text, invocation.signal))
    case 'memory':
      if (command.isOn !== undefined) return done(await turnMemory(plugin, t, conversation, command.isOn))
      return done(describeMemory(t, await memoryView(plugin, t, conversation)))
    case 'continue':
      return done(await takeOver(plugin, t, invocation, command.text))
    case 'doctor':
      return done(doctor(plugin, conversation, session, t))
    case 'args':
    case 'help':
      return done(t.replies[command.verb])
    default:
      return refused(describeMistake(t, command))
  }
}

function describeFailure(t: Phrases, error: unknown): string {
  if (!(error instanceof Refusal)) {
    return `${describeProblem(t, { kind: 'error', message: describeError(error) })}\n${t.replies.seeDoctor}`
  }
  const text = describeRefusal(t, error.reason)
  // Those of search and expand are one line, as the model gets them too.
  return text.includes('\n') ? text : `${text}\n${t.recall.howToFind}`
}

export function installCommand(plugin: Plugin): void {
  const { language } = plugin
  let lastStart = Promise.resolve()
  const handler = async (invocation: Invocation): Promise<CommandResult> => {
    // A pin counts once the host has logged its reply, and nothing up to that waits on I/O. So if commands start a
    // turn of the event loop apart, each sees the pins of those before it.
    lastStart = lastStart.then(() => tick())
    await lastStart
    const t = language.phrases
    const result = await run(plugin, t, parseCommand(invocation.rawInput), invocation).catch((error: unknown) => {
      return refused(describeFailure(t, error))
    })
    return { ...result, text: result.text.toWellFormed() }
  }
  const offerAs = (scope: Context<'commands'>, name: string): void => {
    let withdraw: (() => unknown) | undefined
    // The host keeps the description that it was given, so a new language needs a new registration.
    const register = (): void => {
      const { description, alias, hint } = language.phrases.replies
      withdraw?.()
      withdraw = scope.commands.register({
        name,
        description: name === COMMANDS[0] ? description : alias,
        input: { hint },
        handler,
      })
    }
    const offer = (): void => plugin.offer(`/${name}`, register)
    scope.effect(() => language.watch(() => withdraw && offer()))
    afterOlderPlugins(plugin.ctx, offer)
  }
  plugin.ctx.inject(['commands'], scope => COMMANDS.forEach(name => offerAs(scope, name)))
}
