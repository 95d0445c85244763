import { randomUUID } from 'node:crypto'
import { batchEnd } from '../../core/notes/asking/request.ts'
import { buildFold } from '../../core/policy/fold/build.ts'
import { withoutHidden } from '../../core/policy/replacements.ts'
import type { Conversation } from '../conversation.ts'
import type { HostMessage, StreamOptions } from '../dsh.ts'
import { dialectOf } from '../log/dialect.ts'
import { type Target, userMessage, writeFold, writeReplacements } from '../log/writer.ts'
import { countTokens } from './tokenizer.ts'

/** Takes what the user has hidden out of the coming request. A packet or a summary that may quote it is made anew. */
export function writeHiding(conversation: Conversation, target: Target): void {
  const { history, ledger } = conversation
  const showing = [...history.hidden.inView]
  const outdated = showing.find(node => node.kind === 'packet') ?? showing.find(node => node.kind === 'summary')
  if (outdated) {
    ledger.close(false, batchEnd(history))
    const fold = buildFold(conversation.situation(), [[outdated]], countTokens, { forced: true })
    if (fold) writeFold(target, fold, true)
  }
  writeReplacements(target, withoutHidden(history))
}

/**
 * Only a step may write to the log, and `/compact` can come before the next one. These are such a request's messages
 * without the hidden text, or undefined if they hold none.
 */
export function withoutHiddenMessages(
  { history, header }: Conversation,
  options: StreamOptions,
): HostMessage[] | undefined {
  const dialect = dialectOf(header.version)!
  const byId = new Map(withoutHidden(history).flatMap(each => each.nodes.map(node => [node.id, each])))
  if (!options.messages.some(message => byId.has(message.id))) return undefined
  return options.messages.flatMap((message): HostMessage[] => {
    if (!byId.has(message.id)) return [message]
    const { nodes, text } = byId.get(message.id)!
    if (nodes[0]!.id !== message.id) return []
    if (nodes[0]!.kind !== 'result') return [userMessage(text, dialect.source)]
    return [{ ...dialect.withText(message, text), id: randomUUID() }]
  })
}
