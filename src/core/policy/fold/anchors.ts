import type { History } from '../../log/history.ts'
import type { Node } from '../../log/node.ts'

/** Whether the node tells the model what the open turn is for. */
function directsOpenTurn(history: History, node: Node): boolean {
  const inOpenTurn = history.turnOpen && node.turn === history.turn && node.index >= 0
  if (!inOpenTurn || node.kind === 'result') return false
  // Steering that has been answered would, with its answer gone, look like a new request.
  const unanswered = node.kind === 'words' && !history.seen(node)
  return node.opening || unanswered || node.source === 'skill-invocation'
}

/** The nodes that stay in place however old they are. */
export function anchoredNodes(history: History): Set<Node> {
  const anchored = new Set<Node>()
  const laterScopes = new Set<string>()
  const lastAnswer = history.surface.findLast(
    node => node.kind === 'assistant' && node.calls.length === 0 && node.text !== '',
  )
  for (const node of history.surface.toReversed()) {
    if (node.scopes.length > 0) {
      if (node.scopes.some(scope => !laterScopes.has(scope))) anchored.add(node)
      for (const scope of node.scopes) laterScopes.add(scope)
    } else if (node.kind === 'fixed' || node === lastAnswer || directsOpenTurn(history, node)) {
      anchored.add(node)
    }
  }
  return anchored
}
