/** Buttons act through the host's commands, which log what they do. Our own routes only read. */
import type { CommandReply, Context } from './dsh.ts'

let remote: Context['remote'] | undefined

export function installCommands(ctx: Context): void {
  ctx.inject(['remote', 'remote.commands'], scope => void (remote = scope.remote))
}

export async function execute(sessionId: string, input: string): Promise<CommandReply> {
  const answer = await remote?.commands.execute(sessionId, `/context-steady ${input}`, [])
  if (answer && !answer.ok) throw new Error(answer.error.message)
  if (!answer?.value) throw new Error('/context-steady')
  return answer.value.result
}
