/** Buttons act through the host's commands, which log what they do. Our own routes only read. */
import type { CommandReply, Context } from './dsh.ts'

let host: Context | undefined

export function installCommands(ctx: Context): void {
  ctx.inject(['remote', 'remote.commands'], scope => void (host = scope))
}

export async function execute(sessionId: string, input: string): Promise<CommandReply> {
  const answer = await host?.remote.commands.execute(sessionId, `/context-steady ${input}`, [])
  if (answer && !answer.ok) throw new Error(answer.error.message)
  if (!answer?.value) throw new Error('/context-steady')
  return answer.value.result
}

/** Has a new conversation of the same workspace take over from this one, and opens it if that succeeds. */
export async function continueInNew(sessionId: string): Promise<CommandReply> {
  const sessions = host!.get('sessions')
  const { items } = host!.get('workspaces').list.getSnapshot()
  const workspace = items.find(each => each.sessionIds.includes(sessionId))
  const { cwd } = sessions.list.getSnapshot().byId[sessionId]!
  const newId = await sessions.create(workspace ? { workspaceId: workspace.workspaceId } : { cwd })
  const reply = await execute(newId, `continue ${sessionId}`)
  if (reply.kind === 'error') return reply
  if (sessions.open) sessions.open(newId)
  else host!.get('uiWorkspace').openSession(newId)
  return reply
}
