import { COMMAND, MAX_COMMAND_CHARS, parseCommand, USAGE } from '../../core/conversation/command.ts'
import type { Command, Settings } from '../../core/conversation/command.ts'
import { expand } from '../../core/recall/expand.ts'
import { search } from '../../core/recall/search.ts'
import { count, describeError, inline, short } from '../../core/text/text.ts'
import { duration, explainGone, explainNext } from '../../report/show.ts'
import type { Conversation } from '../conversation.ts'
import type { Agent, CommandResult } from '../dsh.ts'
import type { Plugin } from '../plugin.ts'
import { statsOf } from '../web/stats.ts'
import { standstill, statusOf } from './status.ts'

function describeStatus(plugin: Plugin, conversation: Conversation): string {
  const status = statusOf(plugin, conversation)
  const { stats, recovery, config, problems } = statsOf(plugin, conversation)
  const guarded = recovery.tools.filter(entry => entry.protected).map(entry => inline(entry.tool, 60))
  return [
    `${config.enabled ? 'On' : 'Off'}. The request is ${short(status.requestTokens)} tokens, and the ceiling is ${short(status.ceilingTokens)}.`,
    ...(status.observedWindow
      ? [
          `The provider has refused requests of ${short(status.observedWindow)} tokens, so that is taken as the window until DSH restarts.`,
        ]
      : []),
    `${count(stats.folds, 'fold')} and ${count(stats.stubs, 'stub')} keep ${short(stats.removedPerRequest)} tokens out of each request: ${short(stats.savedTokens)} so far.`,
    `Estimated net ${stats.netSaving < 0 ? 'extra cost' : 'saving'}: $${Math.abs(stats.netSaving).toFixed(4)}, at ${stats.prices.name} prices.`,
    `Digests: ${status.authoritativeDigests} by the model, ${status.pendingDigests} pending.`,
    `Stubs: mode ${config.mode}, keep ${config.keepTurns}, cache lifetime ${duration(conversation.lifetimeMs)}. Fetched again: ${recovery.refetches}.`,
    ...(guarded.length > 0 ? [`Protected from stubs: ${guarded.join(', ')}.`] : []),
    ...(status.foldingPreventedBy && !problems.includes(status.foldingPreventedBy)
      ? [`Nothing folds, because ${status.foldingPreventedBy}.`]
      : []),
    ...problems.map(problem => `Note: ${problem}`),
  ].join('\n')
}

function describeSetting({ off, keepTurns, cacheTtlMinutes, mode }: Settings): string {
  if (keepTurns !== undefined) return `Results of the last ${count(keepTurns, 'assistant message')} stay whole`
  if (cacheTtlMinutes !== undefined) return `The cache counts as cold after ${count(Number(cacheTtlMinutes), 'minute')}`
  if (mode !== undefined) {
    return mode === 'always'
      ? 'Stubs come at every step, which costs more on a provider with a cache,'
      : 'Stubs wait for a cold cache'
  }
  return off ? 'Nothing more is rewritten' : 'Rewriting is on'
}

/** A setting takes effect through the log: the figures reads this command's own events, now and after a restart. */
function run(plugin: Plugin, conversation: Conversation, command: Command): string {
  const { history, ledger } = conversation.state
  const halted = standstill(plugin, conversation)
  switch (command.verb) {
    case 'status':
      return describeStatus(plugin, conversation)
    case 'show': {
      const situation = conversation.situation()
      return [
        ...explainGone(situation),
        ...(halted ? [`Nothing goes next: ${halted}.`] : explainNext(situation, conversation.lifetimeMs)),
      ].join('\n')
    }
    case 'set':
      if (command.settings.off === false && !plugin.config.enabled) {
        throw new Error('context-diet: enabled is false in the profile, and a command cannot override that.')
      }
      return `${describeSetting(command.settings)} in this conversation.`
    case 'now':
      if (halted ?? conversation.config.mode === 'off') {
        throw new Error(`context-diet: no pass can run: ${halted ?? 'mode is off'}.`)
      }
      conversation.forced = true
      return 'One stub pass runs at the next step, even if the cache is warm.'
    case 'args':
      return 'Nothing changed. DSH cannot rewrite the arguments of a call in place, so stubs leave them alone. A fold removes them with the rest of the step.'
    case 'search':
      return search(history, command.text)
    case 'expand':
      return expand(history, ledger, { ref: command.text }, plugin.config.toolExpandMaxChars)
  }
}

export function installCommand(plugin: Plugin): void {
  const handler = ({ agent, rawInput }: { readonly agent: Agent; readonly rawInput: string }): CommandResult => {
    const command = parseCommand(rawInput)
    if (!command) {
      return {
        kind: 'error',
        text: rawInput.length > MAX_COMMAND_CHARS ? `The limit is ${MAX_COMMAND_CHARS} characters. ${USAGE}` : USAGE,
      }
    }
    try {
      return { kind: 'success', text: run(plugin, plugin.conversations.of(agent.session), command) }
    } catch (error) {
      return { kind: 'error', text: error instanceof Error ? error.message : describeError(error) }
    }
  }
  plugin.ctx.inject(['commands'], ({ commands }) => {
    plugin.offerLast(`/${COMMAND}`, () =>
      commands.register({
        name: COMMAND,
        description: 'Show or steer what is kept out of the context',
        input: { hint: 'show | on | off | now | keep N | ttl N | mode cold|always | search … | expand …' },
        handler,
      }),
    )
  })
}
