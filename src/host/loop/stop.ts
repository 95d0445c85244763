import type { Agent, HostMessage, Inbox } from '../dsh.ts'

const rescued = new WeakSet<HostMessage>()

/**
 * Puts a step's messages back in the inbox if the user has pressed Stop. The host has taken them out, and would drop
 * them. Call it after any wait of ours before the step. A goal's round is left out: its driver makes a new one.
 */
export function rescueIfStopped(agent: Agent & Inbox, messages: readonly HostMessage[], signal: AbortSignal): void {
  if (!signal.aborted || signal.reason?.kind !== 'user') return
  for (const message of messages) {
    if (message.source.kind === 'goal' || rescued.has(message)) continue
    rescued.add(message)
    try {
      agent.inject(message)
    } catch {
      // The inbox refuses a message that it holds already, so another listener has put it back.
    }
  }
}
