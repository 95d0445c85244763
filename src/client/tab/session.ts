/** The conversation that the tab shows. */
import type { Views } from '../../report/shapes.ts'
import { execute } from '../commands.ts'
import type { CommandReply } from '../dsh.ts'
import { react, usePhrases, useRoute } from '../kit.ts'

export const Shown = react.createContext({ sessionId: '', revision: 0 })

function useSessionId(): string {
  return react.useContext(Shown).sessionId
}

/** One of the tab's views, kept up with the conversation. */
export function useView<Name extends keyof Views>(
  name: Name,
  query: Record<string, string> = {},
): ContextSteady.Answer<Views[Name]> | null {
  const { sessionId, revision } = react.useContext(Shown)
  // Hits that moved, or a page that was loaded again under a selection, would only be in the way.
  const staysPut = name === 'search' || name === 'original'
  return useRoute(`view/${name}`, { ...query, session: sessionId }, staysPut ? 0 : revision)
}

export interface Commanding {
  readonly busy: boolean
  readonly reply: CommandReply | undefined
  /** Runs `/context-steady <input>`, unless one is running, and says whether it succeeded. */
  run(input: string): Promise<boolean>
}

export function useCommand(): Commanding {
  const sessionId = useSessionId()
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

const remembered = new Map<string, unknown>()

/** State that outlasts a change of section or of tab, so that nothing typed is lost. Each conversation has its own. */
export function useRemembered<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const key = `${useSessionId()} ${name}`
  const [value, setValue] = react.useState((remembered.get(key) as Value | undefined) ?? initial)
  const remember = (next: Value): void => {
    remembered.set(key, next)
    setValue(next)
  }
  return [value, remember]
}
