/** One phrase in each language. They stand side by side, so that neither can change without the other being seen. */
export interface Both<Phrase> {
  readonly en: Phrase
  readonly zh: Phrase
}

export type Language = keyof Both<unknown>

export function both<Phrase>(en: Phrase, zh: NoInfer<Phrase>): Both<Phrase> {
  return { en, zh }
}

/** A phrase with nothing to fill in. */
export function text(en: string, zh: string): Both<string> {
  return { en, zh }
}

/** A phrase for each of several cases. */
export function cases<Case extends string>(table: Record<Case, readonly [string, string]>): Both<Record<Case, string>> {
  const column = (at: 0 | 1): Record<Case, string> => {
    const rows = Object.entries<readonly [string, string]>(table).map(([name, row]) => [name, row[at]])
    return Object.fromEntries(rows)
  }
  return { en: column(0), zh: column(1) }
}

export function whole(amount: number): string {
  return amount.toLocaleString('en-US')
}

/** An English noun with its number. */
export function some(amount: number, noun: string, plural: string = `${noun}s`): string {
  return `${whole(amount)} ${amount === 1 ? noun : plural}`
}

/** 950, 12.4k or 3.1M. */
export function short(amount: number): string {
  if (amount >= 999_950) return `${(amount / 1e6).toFixed(1)}M`
  return amount >= 999.5 ? `${(amount / 1e3).toFixed(1)}k` : String(Math.round(amount))
}

/** A phrase for each kind of a union, which is given the case itself if it has anything to fill in. */
export type ByKind<Union extends { readonly kind: string }> = {
  readonly [Kind in Union['kind']]: Both<string> | Both<(given: Union & { readonly kind: Kind }) => string>
}

/** The phrase for `given`, from a table that is keyed by its kind. */
export function phraseFor<Given extends { readonly kind: string }>(
  table: Readonly<Record<Given['kind'], string | ((given: never) => string)>>,
  given: Given,
): string {
  const phrase = table[given.kind as Given['kind']]
  return typeof phrase === 'string' ? phrase : phrase(given as never)
}
