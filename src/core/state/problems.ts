/** One thing that the self-check looked at. */
export interface Finding {
  readonly name: string
  /** How the host differs from what we rely on, if it does. */
  readonly difference?: string
  /** What a difference costs. Where none is named, nothing may be written. */
  readonly feature?: string | undefined
}

/** Why nothing at all is written to a conversation. */
export type Halt =
  | { readonly kind: 'unknown-format'; readonly version: number }
  | { readonly kind: 'host-differs'; readonly finding: Finding }
  | { readonly kind: 'unreadable-log' | 'steady-loaded' | 'disabled' | 'off' }

/** Something that is wrong, and that status reports. */
export type Problem =
  | { readonly kind: 'error' | 'sidecar'; readonly message: string }
  | { readonly kind: 'digests'; readonly message: string; readonly model: string }
  | { readonly kind: 'unreadable-records'; readonly count: number }
  | { readonly kind: 'bad-settings'; readonly keys: readonly string[] }
  /** The provider has refused the history itself. `suspect` is the ref of what was new in that request. */
  | { readonly kind: 'refused'; readonly message: string; readonly suspect: string }
  | { readonly kind: 'diet-loaded' }
  | { readonly kind: 'not-offered'; readonly name: string; readonly why: string }
