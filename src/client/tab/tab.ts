/** The Context tab. Only the section that is open asks for data, so the tab opens as fast on a long conversation. */
import type { ReactElement } from 'react'
import { h, react, usePhrases } from '../kit.ts'
import { button } from '../parts/controls.ts'
import { moveTo, type Section, usePlace } from '../place.ts'
import { Settings } from '../settings/install.ts'
import { Details } from './details.ts'
import { Memory } from './memory.ts'
import { Messages } from './messages.ts'
import { Original } from './original.ts'
import { Overview } from './overview.ts'
import { Search } from './search.ts'
import { Reply, Shown, useCommands } from './session.ts'

const SECTIONS: Readonly<Record<Section, () => ReactElement>> = {
  overview: Overview,
  messages: Messages,
  search: Search,
  memory: Memory,
  details: Details,
  settings: Settings,
}

export function Tab({ sessionId, useProjection }: ContextSteady.SessionProps): ReactElement {
  const { tab } = usePhrases()
  const { section, original } = usePlace()
  const revision = useProjection('contextSteady')?.revision ?? 0
  const root = react.useRef<HTMLDivElement>(null)
  react.useLayoutEffect(() => {
    // What sent the person here may be gone, and the keyboard's place with it.
    if (document.activeElement === document.body) root.current?.focus({ preventScroll: true })
  }, [sessionId, original])
  react.useLayoutEffect(() => () => moveTo({ original: undefined }), [sessionId])
  // The tab shares its scroll bar with Chat, which leaves it at the end.
  react.useLayoutEffect(() => void root.current?.scrollIntoView(), [sessionId, section])

  const choices = (Object.keys(SECTIONS) as Section[]).map(key =>
    button(tab.sections[key], () => moveTo({ section: key }), { key, 'aria-pressed': key === section }),
  )
  return h(
    'div',
    { ref: root, className: 'dshcs dshcs-tab', tabIndex: -1 },
    h('nav', { className: 'dshcs-choices', 'aria-label': tab.title }, choices),
    h(
      Shown.Provider,
      { key: sessionId, value: { sessionId, revision, ...useCommands(sessionId) } },
      h(SECTIONS[section]),
      original ? h(Original, { key: original, citation: original }) : h(Reply),
    ),
  )
}
