/** What the host knows of a route. */
export interface Listing {
  /** The base URL that its requests go to. It may hold a credential, so it is never shown. */
  readonly endpoint?: string
  /** US dollars per million tokens. The catalog writes 0 for what it does not know. */
  readonly cost?: {
    readonly input: number
    readonly output: number
    readonly cacheRead: number
    readonly cacheWrite: number
  }
  /** Whether its requests ask for the provider's long-lived cache. */
  readonly longCache?: boolean
}

/** Answers at once from what the host holds in memory, and never throws. */
export type Catalog = (route: { readonly provider: string; readonly model: string }) => Listing
