import type { Basis } from '../core/policy/cost/prices.ts'
import type { Phrases } from './phrases/catalog.ts'

/** `name` completes "at … prices". `source` says where the price comes from, and holds no URL. */
export function describeBasis({ money }: Phrases, basis: Basis): { readonly name: string; readonly source: string } {
  if (basis.kind === 'deepseek') {
    return { name: `DeepSeek ${basis.model}`, source: basis.peakOnly ? money.deepSeekPeakSource : money.deepSeekSource }
  }
  const source = basis.kind === 'configured' ? money.configuredSource(basis.key) : money.priceSources[basis.kind]
  return { name: money.priceNames[basis.kind], source }
}

/** The prices of all the routes that a sum covers, each named once. */
export function describePrices(t: Phrases, bases: readonly Basis[]): string {
  const described = bases.map(basis => describeBasis(t, basis))
  const distinct = (key: 'name' | 'source'): string[] => [...new Set(described.map(each => each[key]))]
  return t.money.atPrices(distinct('name'), distinct('source'))
}
