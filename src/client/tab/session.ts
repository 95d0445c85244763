/** The conversation that the tab shows. */
import type { Views } from '../../report/shapes.ts'
import { react, useRoute } from '../kit.ts'

export const Shown = react.createContext({ sessionId: '', revision: 0 })

export function useSessionId(): string {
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
