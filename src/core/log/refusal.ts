/** Why a search, an expand or a command cannot be done. `src/report` puts it into words, for a person or the model. */
export type Reason =
  | {
      readonly kind: 'empty-query' | 'bad-turns' | 'bad-speaker' | 'no-messages' | 'not-mentioned' | 'mentioned-is-gone'
    }
  | { readonly kind: 'long-query'; readonly chars: number; readonly limit: number }
  /** `first` and `last` are the refs of the turns that there are. */
  | { readonly kind: 'unknown-ref'; readonly given: string; readonly first: string; readonly last: string }
  | { readonly kind: 'past-the-end'; readonly offset: number; readonly last: number }
  | { readonly kind: 'pin-elsewhere' | 'pin-of-part' | 'pin-without-text' | 'pin-of-nothing' | 'no-such-line' }
  | { readonly kind: 'hide-what' | 'hide-open-turn' | 'hidden-already' | 'not-hidden' }
  | { readonly kind: 'several-lines'; readonly lines: readonly { readonly turn: number; readonly text: string }[] }
  | { readonly kind: 'pinned-already' | 'no-such-pin' | 'remembered-already'; readonly number: number }
  | { readonly kind: 'no-such-item' | 'not-your-words' | 'not-your-message' | 'unedited' }
  | { readonly kind: 'no-workspace' | 'nothing-to-continue' | 'not-new' | 'not-remembered' }
  | { readonly kind: 'memory-sandboxed' | 'memory-not-utf8' | 'memory-credential' }
  | { readonly kind: 'memory-failed'; readonly message: string }
  | { readonly kind: 'halted'; readonly why: string }
  | { readonly kind: 'which-conversation'; readonly lines: readonly string[] }
  | { readonly kind: 'too-many-pins' | 'rule-too-long'; readonly limit: number }
  | { readonly kind: 'pin-too-large'; readonly tokens: number; readonly free: number; readonly limit: number }

export class Refusal extends Error {
  readonly reason: Reason

  constructor(reason: Reason) {
    super(reason.kind)
    this.reason = reason
  }
}
