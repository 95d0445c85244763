/** The conversation that the tab shows, and the commands that its buttons run there. */
import type { ReactElement } from 'react'
import type { Views } from '../../report/shapes.ts'
import { execute } from '../commands.ts'
import type { CommandReply } from '../dsh.ts'
import { h, react, refresh, usePhrases, useRoute } from '../kit.ts'

interface Session {
  readonly sessionId: string
  readonly revision: number
  readonly reply: CommandReply | undefined
  /**
   * Runs `/context-steady <command>`, unless one is running, and says whether it succeeded.
   * @param choose - which lines of a successful reply are shown.
   */
  run(command: string | (() => Promise<CommandReply>), choose?: (lines: string[]) => string[]): Promise<boolean>
}

export const Shown = react.createContext<Session>(undefined!)

export const useSession = (): Session => react.useContext(Shown)

/** One of the tab's views, kept up with the conversation. */
export function useView<Name extends keyof Views>(name: Name, query = {}): ContextSteady.Answer<Views[Name]> | null {
  const { sessionId, revision } = useSession()
  // Hits that moved with each step, or a page that grew under a selection, would only be in the way.
  const staysPut = name === 'search' || name === 'original'
  return useRoute(`view/${name}`, { ...query, session: sessionId }, staysPut ? 0 : revision)
}

/** The first line of a reply to `hide` names a turn, where the person has the text itself before them. */
export const withoutTurn = (lines: string[]): string[] => lines.slice(1)

export function useCommands(sessionId: string): Pick<Session, 'reply' | 'run'> {
  const { tab, chat } = usePhrases()
  const busy = react.useRef(false)
  const [reply, setReply] = react.useState<CommandReply>()
  react.useEffect(() => {
    // A reply floats over the page, so it goes as soon as the person does anything else.
    const dismiss = ({ target }: Event): void => {
      if (!busy.current && !(target as Element).closest('.dshcs-reply')) setReply(undefined)
    }
    for (const type of ['click', 'keydown']) document.addEventListener(type, dismiss, true)
    return () => ['click', 'keydown'].forEach(type => document.removeEventListener(type, dismiss, true))
  }, [])
  const run: Session['run'] = async (command, choose = lines => lines) => {
    if (busy.current) return false
    busy.current = true
    setReply({ kind: 'success', text: chat.running })
    const running = typeof command === 'string' ? execute(sessionId, command) : command()
    const failed = (error: Error): CommandReply => ({ kind: 'error', text: tab.notDelivered(error.message) })
    const { kind, text = '' } = await running.catch(failed)
    // Here there are buttons, so advice on what to type is left out.
    const lines = text.split('\n').filter((line, at) => at === 0 || !/\/context-steady(?! off[)）])/.test(line))
    setReply({ kind, text: (kind === 'success' ? choose(lines) : lines).join('\n') })
    busy.current = false
    refresh()
    return kind === 'success'
  }
  return { reply, run }
}

/** The region is there from the start, or a screen reader would not announce it. */
export function Reply(): ReactElement {
  const { reply } = useSession()
  return h('div', { className: 'dshcs-reply', role: 'status', 'data-kind': reply?.kind }, reply?.text || null)
}
