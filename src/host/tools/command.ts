import { COMMAND, parseCommand } from '../../core/conversation/command.ts'
import type { Command } from '../../core/conversation/command.ts'
import { expand } from '../../core/recall/expand.ts'
import { describeError } from '../../core/text/text.ts'
import { describeBadInput, describeNoPass, describeSetting, REPLIES } from '../../report/replies.ts'
import { describeShow } from '../../report/show.ts'
import { describeStatus } from '../../report/status.ts'
import type { Agent, CommandResult } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { afterOlderPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'
import { statsOf } from '../web/stats.ts'
import { doctor } from './doctor.ts'
import { ownerOf, searchFrom } from './reach.ts'
import { statusOf } from './status.ts'

/** A setting takes effect through the log: the figures read this command's own events, now and after a restart. */
async function run(plugin: Plugin, { session }: Agent, command: Command): Promise<string> {
  const conversation = plugin.conversations.of(session)
  const { lifetimeMs } = conversation
  const halt = haltOf(plugin, conversation)
  switch (command.verb) {
    case 'status':
      return describeStatus(statusOf(plugin, conversation), statsOf(plugin, conversation), lifetimeMs)
    case 'show':
      return describeShow(conversation.situation(), halt, lifetimeMs)
    case 'set':
      if (command.settings.off === false && !plugin.config.enabled) throw new Error(REPLIES.disabled)
      return describeSetting(command.settings)
    case 'now':
      if (halt || conversation.config.mode === 'off') throw new Error(describeNoPass(halt))
      conversation.forced = true
      return REPLIES.now
    case 'doctor':
      return doctor(plugin, conversation, session)
    case 'args':
      return REPLIES.args
    case 'search':
      return searchFrom(plugin, conversation, { query: command.text })
    case 'expand': {
      const { history, ledger } = await ownerOf(plugin, conversation, command.text)
      return expand(history, ledger, { ref: command.text }, plugin.config.toolExpandMaxChars)
    }
  }
}

export function installCommand(plugin: Plugin): void {
  const handler = async ({
    agent,
    rawInput,
  }: {
    readonly agent: Agent
    readonly rawInput: string
  }): Promise<CommandResult> => {
    const command = parseCommand(rawInput)
    if (!command) return { kind: 'error', text: describeBadInput(rawInput) }
    try {
      return { kind: 'success', text: await run(plugin, agent, command) }
    } catch (error) {
      return { kind: 'error', text: error instanceof Error ? error.message : describeError(error) }
    }
  }
  const definition = { name: COMMAND, description: REPLIES.description, input: { hint: REPLIES.hint }, handler }
  plugin.ctx.inject(['commands'], ({ commands }) => {
    afterOlderPlugins(plugin.ctx, () => plugin.offer(`/${COMMAND}`, () => commands.register(definition)))
  })
}
