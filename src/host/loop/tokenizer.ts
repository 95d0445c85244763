import { createRequire } from 'node:module'
import type { Tiktoken } from 'tiktoken'
import { boundary } from '../../core/text/text.ts'

/** The tokenizer is quadratic in the length of a run of like characters, so it gets short slices. */
const SLICE_CHARS = 1024

let encoding: Tiktoken | undefined

/** Takes about 200 ms and 80 MB the first time, so nothing calls it before a fold is due. */
export function loadTokenizer(): Tiktoken {
  return (encoding ??= (createRequire(import.meta.url)('tiktoken') as typeof import('tiktoken')).get_encoding(
    'o200k_base',
  ))
}

/** o200k tokens in `text`. Control strings such as `<|endoftext|>` count as plain text. */
export function countTokens(text: string): number {
  let tokens = 0
  for (let at = 0; at < text.length;) {
    const end = boundary(text, at + SLICE_CHARS)
    tokens += loadTokenizer().encode_ordinary(text.slice(at, end)).length
    at = end
  }
  return tokens
}
