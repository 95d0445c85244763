import { batchEnd } from '../../core/notes/asking/request.ts'
import { buildFold } from '../../core/policy/fold/build.ts'
import { withoutHidden } from '../../core/policy/replacements.ts'
import type { Conversation } from '../conversation.ts'
import { writeFold, writeReplacements } from '../log/writer.ts'
import type { Target } from '../log/writer.ts'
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
