/** What every view uses. DSH gives React only to `client.ts`, so these are set as that hands it on. */
import type * as React from 'react'
import { PHRASES } from '../report/phrases/catalog.ts'
import type { Phrases } from '../report/phrases/catalog.ts'
import type { Context, SlotEntry } from './dsh.ts'

export let kit: ContextSteady.Kit
export let react: ContextSteady.Kit['react']
export let h: typeof React.createElement

export function connect(given: ContextSteady.Kit): void {
  kit = given
  react = given.react
  h = react.createElement
}

export function usePhrases(): Phrases {
  return PHRASES[kit.useLanguage()]
}

/** The live answer of `/context-diet/<route>`, in the person's language. */
export function useRoute<Data>(
  route: string,
  query: Record<string, string>,
  revision?: number,
): ContextSteady.Answer<Data> | null {
  const search = new URLSearchParams({ ...query, ui: kit.useLanguage() })
  return kit.useLive(`context-diet/${route}?${search}`, revision) as ContextSteady.Answer<Data> | null
}

/** Has every live answer asked for again. */
export const refresh = (): void => void kit.outdated.dispatchEvent(new Event('change'))

const kept = new Map<string, unknown>()

/** State that outlasts its component, so that nothing typed is lost. */
export function useKept<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = react.useState((kept.get(key) as Value | undefined) ?? initial)
  const keep = (next: Value): void => {
    kept.set(key, next)
    setValue(next)
  }
  return [value, keep]
}

/** Puts `component` into one of DSH's slots, once the host has that slot. */
export function fillSlot<Props>(ctx: Context, entry: SlotEntry, component: (props: Props) => React.ReactNode): void {
  ctx.slots.inject(entry.name, () => ctx.slots.register(entry, component))
}
