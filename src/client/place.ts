/** Where in the Context tab the person is. It outlives the tab, so that Chat and the panel can send them there. */
import { PHRASES } from '../report/phrases/catalog.ts'
import type { Phrases } from '../report/phrases/catalog.ts'
import { kit, react } from './kit.ts'

export type Section = keyof Phrases['tab']['sections']

export interface Place {
  readonly section: Section
  /** The citation of the original that is being read. */
  readonly original?: string | undefined
}

let place: Place = { section: 'overview' }
const watchers = new Set<() => void>()

function watch(changed: () => void): () => void {
  watchers.add(changed)
  return () => watchers.delete(changed)
}

export function usePlace(): Place {
  return react.useSyncExternalStore(watch, () => place)
}

export function moveTo(change: Partial<Place>): void {
  place = { ...place, ...change }
  for (const changed of watchers) changed()
}

export function tabLabel(): string {
  return PHRASES[kit.language()].tab.title
}

/** DSH has no call by which a plugin can select a tab, so this clicks it as the person would. */
export function openTab(change: Partial<Place>): void {
  const tabs = [...document.querySelectorAll<HTMLElement>('[role=tab]')]
  const ours = tabs.findLast(tab => tab.textContent === tabLabel())
  if (!ours) return
  moveTo(change)
  ours.click()
  // If the tab was open already, what sent the person here may be about to go.
  if (!change.original) document.querySelector<HTMLElement>('.dshcs-tab')?.focus()
}
