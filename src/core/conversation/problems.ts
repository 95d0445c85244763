/** Why nothing at all is written to a conversation. */
export type Halt =
  | { readonly kind: 'unknown-format'; readonly version: number }
  | { readonly kind: 'unreadable-log' | 'steady-loaded' | 'disabled' | 'off' }

/** Something that is wrong, and that status reports. */
export type Problem =
  | { readonly kind: 'error' | 'sidecar' | 'digests'; readonly message: string }
  | { readonly kind: 'unreadable-records'; readonly count: number }
  | { readonly kind: 'diet-loaded' }
  | { readonly kind: 'not-offered'; readonly name: string; readonly why: string }
