/** The Context tab. Only the section that is open asks for data, so the tab opens as fast on a long conversation. */
import type { ReactElement } from 'react'
import { h, react, usePhrases } from '../kit.ts'
import { Button } from '../parts/controls.ts'
import { moveTo, usePlace } from '../place.ts'
import type { Section } from '../place.ts'
import { Original } from './original.ts'
import { PinsSection } from './pins.ts'
import { RequestSection } from './request.ts'
import { SearchSection } from './search.ts'
import { Shown } from './session.ts'
import { WordsSection } from './words.ts'
import { WorkSection } from './work.ts'

const SECTIONS: Readonly<Record<Section, () => ReactElement>> = {
  request: RequestSection,
  words: WordsSection,
  work: WorkSection,
  pins: PinsSection,
  search: SearchSection,
}

export function Tab({ sessionId, useProjection }: ContextSteady.SessionProps): ReactElement {
  const { tab } = usePhrases()
  const { section, original } = usePlace()
  const revision = useProjection('contextSteady')?.revision ?? 0
  const shown = react.useMemo(() => ({ sessionId, revision }), [sessionId, revision])
  const root = react.useRef<HTMLDivElement>(null)
  react.useLayoutEffect(() => {
    // The tab shares its scroll bar with Chat, which leaves it at the end.
    root.current?.scrollIntoView()
    // What sent the person here may be gone, and the keyboard's place with it.
    if (document.activeElement === document.body) root.current?.focus({ preventScroll: true })
    return () => moveTo({ original: undefined })
  }, [sessionId])

  const choices = (Object.keys(SECTIONS) as Section[]).map(each => {
    const choose = (): void => moveTo({ section: each })
    return h(Button, { key: each, pressed: each === section, onClick: choose }, tab.sections[each])
  })
  return h(
    'div',
    { ref: root, className: 'dshcs dshcs-tab', tabIndex: -1 },
    h('nav', { className: 'dshcs-choices', 'aria-label': tab.sectionsLabel }, choices),
    h(
      Shown.Provider,
      { key: sessionId, value: shown },
      h(SECTIONS[section]),
      original && h(Original, { key: original, citation: original }),
    ),
  )
}
