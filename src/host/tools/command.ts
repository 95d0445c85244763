import { setImmediate as tick } from 'node:timers/promises'
import { COMMAND, type Command, type Mistake, parseCommand } from '../../core/log/command.ts'
import { Refusal } from '../../core/log/refusal.ts'
import { checkPin } from '../../core/notes/pins/check.ts'
import { foldBlocker } from '../../core/policy/limits.ts'
import { describeError } from '../../core/text/text.ts'
import { pinsView } from '../../core/view/pins.ts'
import { describeNext } from '../../report/next.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { describePinned, describePins, describeUnpinned } from '../../report/pins.ts'
import { describeProblem, describeRefusal } from '../../report/problems.ts'
import { describeHits, describeOriginal } from '../../report/recall.ts'
import { describeMistake, describeSetting } from '../../report/replies.ts'
import { describeShow } from '../../report/show.ts'
import { describeStatus } from '../../report/status.ts'
import type { CommandResult, Invocation } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { afterOlderPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'
import { statsOf } from '../web/stats.ts'
import { takeOver } from '../workspace/continue.ts'
import { describeMemory, forget, memoryView, remember, turnMemory } from '../workspace/memory.ts'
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
  const { history, pins, config, lifetimeMs } = conversation
  const halt = haltOf(plugin, conversation)
  switch (command.verb) {
    case 'status': {
      const key = foldBlocker(config)
      const stats = statsOf(plugin, conversation, t)
      return done(describeStatus(t, statusOf(plugin, conversation), stats, lifetimeMs, key && describeProblem(t, key)))
    }
    case 'show':
      return done(describeShow(t, conversation, describeNext(t, conversation.situation(), halt, lifetimeMs)))
    case 'set':
      if (command.settings.off === false && !plugin.config.enabled) return refused(t.replies.cannotOverride)
      return done(describeSetting(t, command.settings, halt))
    case 'now':
      return shrinkNow(t, conversation, halt, invocation.signal)
    case 'pin':
    case 'correct': {
      const pin = pins.draft(command)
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
  plugin.ctx.inject(['commands'], scope => {
    let withdraw: (() => unknown) | undefined
    // The host keeps the description that it was given, so a new language needs a new registration.
    const register = (): void => {
      const { description, hint } = language.phrases.replies
      withdraw?.()
      withdraw = scope.commands.register({ name: COMMAND, description, input: { hint }, handler })
    }
    const offer = (): void => plugin.offer(`/${COMMAND}`, register)
    scope.effect(() => language.watch(() => withdraw && offer()))
    afterOlderPlugins(plugin.ctx, offer)
  })
}
