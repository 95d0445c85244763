import { actionsOf, describeAction } from '../../log/actions.ts'
import type { Action } from '../../log/actions.ts'
import type { Node } from '../../log/history.ts'
import { cite, resultRef } from '../../log/refs.ts'
import { isRefusal } from '../../log/wording.ts'
import { quote } from '../../text/text.ts'
import { listOffer } from '../material.ts'
import type { Material, Offer } from '../material.ts'

const REASON = /(?:said|reason|feedback|because|原因)[:：]?\s+(\S.*)|["”]\s*[:：—-]\s+(\S.*)/is

const OPENING_CHARS = 200
const REASON_CHARS = 400
/** The latest ones. A person who refuses more than these has said why in words too. */
const MAX_REFUSALS = 12

/** The reason that came with the refusal, or else what the user said straight after it. */
function reasonOf({ output, node }: Action, log: readonly Node[]): string {
  const given = REASON.exec(output.slice(0, OPENING_CHARS + 4 * REASON_CHARS))
    ?.slice(1)
    .find(Boolean)
  if (given) return `, with the reason in its error: ${quote(given, REASON_CHARS)}`
  let at = node.index + 1
  while (log[at] && log[at]!.kind !== 'words' && log[at]!.step <= node.step + 1) at++
  const next = log[at]
  if (next?.kind !== 'words' || next.source !== 'user' || next.step > node.step + 1) return ''
  return `, and next said ${quote(next.credentials.redact(next.text), REASON_CHARS)}`
}

/** The calls that the user would not allow, latest first, unless the same call has been allowed since. */
export function refusals({ gone, history, work }: Material): Offer {
  const nodes = gone.filter(
    node => node.call && [node, ...(node.inner ?? [])].some(each => isRefusal(each.text, each.isError)),
  )
  const actions = actionsOf(nodes.slice(-MAX_REFUSALS).map(node => history.credentials.redactNode(node)))
  const holds = (refused: Action): boolean => {
    const { index } = refused.node
    const same = (later: Action): boolean =>
      later.node.index > index && describeAction(later) === describeAction(refused)
    return !work.actions.some(later => !later.failed && later.tool === refused.tool && same(later))
  }
  const lines = actions
    .filter(action => isRefusal(action.output, action.failed) && holds(action))
    .map(action => {
      const { turn, id } = action.node
      return `- ${describeAction(action)} in turn ${turn}${reasonOf(action, history.log)} ${cite(resultRef(id))}`
    })
  return listOffer('The user refused these calls. Do not repeat one unless they allow it:', lines.reverse())
}
