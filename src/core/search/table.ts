import { termsOfWord, wordsOf } from '../text/terms.ts'

/** A growing list of integers, at four bytes each. */
export class Integers {
  length = 0
  values = new Int32Array(64)

  push(value: number): void {
    if (this.length === this.values.length) {
      // It grows by a quarter, since the slack of a doubled list would be a tenth of a long log.
      const larger = new Int32Array(this.length + (this.length >> 2))
      larger.set(this.values)
      this.values = larger
    }
    this.values[this.length++] = value
  }
}

/** An entry is a term's hash, with how often the term stands in the text, less one, in its lowest bits. */
const COUNT_BITS = 0b11
/** Looking a term up starts with this many bits of its hash, which rules out nearly every entry at once. */
const SIEVE_SHIFT = 16

/** Longer strings would keep the whole text that they were cut from alive. */
const MAX_REMEMBERED_CHARS = 12
const MAX_REMEMBERED_WORDS = 20_000
/** One for all tables, since a search may look through hundreds. It is all zero between two look-ups. */
const sieve = new Uint8Array(2 ** (32 - SIEVE_SHIFT))
const remembered = new Map<string, number[]>()

/** FNV-1a. Two terms in a billion share one, which costs a stray hit. */
export function hashOf(term: string): number {
  let hash = 0x811c9dc5
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193)
  return (hash ^ (hash << 15)) & ~COUNT_BITS
}

function hashesOf(word: string): number[] {
  let hashes = remembered.get(word)
  if (hashes) return hashes
  hashes = termsOfWord(word).map(hashOf)
  if (remembered.size >= MAX_REMEMBERED_WORDS) remembered.clear()
  if (word.length <= MAX_REMEMBERED_CHARS) remembered.set(word, hashes)
  return hashes
}

/**
 * The hashes of the terms of `text`, in order.
 * @param withCharacters - also those of single Chinese characters. People ask about 狗 or 车, but each takes memory.
 */
export function hashesIn(text: string, withCharacters: boolean): number[] {
  const hashes: number[] = []
  for (const word of wordsOf(text)) for (const hash of hashesOf(word)) hashes.push(hash)
  return withCharacters ? [...hashes, ...(text.match(/\p{sc=Han}/gu) ?? []).map(hashOf)] : hashes
}

/** How often one term stands in each text, and how many texts hold it. */
export interface Postings {
  readonly counts: Uint8Array
  texts: number
}

/**
 * The terms of many short texts, as one list of hashes that each search reads through. That takes milliseconds for the
 * longest logs, and a small part of the memory of an inverted index.
 */
export class TermTable {
  private readonly entries = new Integers()
  private readonly ends = new Integers()

  get size(): number {
    return this.ends.length
  }

  get meanLength(): number {
    return this.entries.length / Math.max(1, this.size)
  }

  /** The distinct terms in one text. */
  lengthOf(text: number): number {
    return this.ends.values[text]! - (this.ends.values[text - 1] ?? 0)
  }

  add(text: string, withCharacters: boolean): void {
    const counts = new Map<number, number>()
    for (const hash of hashesIn(text, withCharacters)) counts.set(hash, (counts.get(hash) ?? -1) + 1)
    for (const [hash, repeats] of counts) this.entries.push(hash | Math.min(repeats, COUNT_BITS))
    this.ends.push(this.entries.length)
  }

  /** Looks only at the texts from `from` up to `to`. */
  find(terms: readonly string[], from: number = 0, to: number = this.size): Postings[] {
    const hashes = Int32Array.from(terms, hashOf)
    for (const hash of hashes) sieve[hash >>> SIEVE_SHIFT] = 1
    const found = terms.map((): Postings => ({ counts: new Uint8Array(this.size), texts: 0 }))
    if (terms.length > 0) this.scan(hashes, found, from, to)
    for (const hash of hashes) sieve[hash >>> SIEVE_SHIFT] = 0
    return found
  }

  private scan(hashes: Int32Array, found: readonly Postings[], from: number, to: number): void {
    const { values } = this.entries
    const ends = this.ends.values
    for (let text = from, at = ends[from - 1] ?? 0; text < to; text++) {
      for (const end = ends[text]!; at < end; at++) {
        const entry = values[at]!
        if (sieve[entry >>> SIEVE_SHIFT] === 0) continue
        let term = 0
        while (term < hashes.length && hashes[term] !== (entry & ~COUNT_BITS)) term++
        if (term === hashes.length) continue
        found[term]!.counts[text] = (entry & COUNT_BITS) + 1
        found[term]!.texts++
      }
    }
  }
}
