/** Buttons act through the host's commands, which log what they do. Our own routes only read. */
import type { CommandReply, Context } from './dsh.ts'
import { react, usePhrases } from './kit.ts'

let remote: Context['remote'] | undefined

export function installCommands(ctx: Context): void {
  ctx.inject(['remote', 'remote.commands'], scope => void (remote = scope.remote))
}

async function execute(sessionId: string, input: string): Promise<CommandReply> {
  const answer = await remote?.commands.execute(sessionId, `/context-diet ${input}`, [])
  if (answer && !answer.ok) throw new Error(answer.error.message)
  if (!answer?.value) throw new Error('/context-diet')
  return answer.value.result
}

export interface Commanding {
  readonly busy: boolean
  readonly reply: CommandReply | undefined
  /** Runs `/context-diet <input>`, unless one is running, and says whether it succeeded. */
  run(input: string): Promise<boolean>
}

export function useCommand(sessionId: string): Commanding {
  const t = usePhrases()
  const [busy, setBusy] = react.useState(false)
  const [reply, setReply] = react.useState<CommandReply>()
  const run = async (input: string): Promise<boolean> => {
    if (busy) return false
    setBusy(true)
    const failed = (error: Error): CommandReply => ({ kind: 'error', text: t.tab.notDelivered(error.message) })
    const result = await execute(sessionId, input).catch(failed)
    setReply(result)
    setBusy(false)
    return result.kind === 'success'
  }
  return { busy, reply, run }
}
