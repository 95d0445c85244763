/** Judges a value by its characters alone. */
import { HIDDEN } from './finding.ts'

/** A shorter value, in characters, turns up in other text by chance. */
const MIN_DISTINCTIVE_CHARS = 6
/** This many words in a row are a passphrase, and no longer the name of a service or a folder. */
const PASSPHRASE_WORDS = 4
/** Names change between letter cases and digits every five characters or so, and random text more often than this. */
const RANDOM_CHANGES_PER_CHAR = 0.3
/** Fewer characters than this are too few to tell by. */
const MIN_RANDOM_CHARS = 8

const VARIABLE = /^\$(?:[A-Z_]+\d?$|[a-z_]+$|env:|\d$)|\$[{(]|\{\{|^[<{[(]|^%\w+%$|^%[sqv]$|^[~.]{0,2}\/[a-z]+\//
const STAND_IN = /^(?:\W*|true|false|null|none|nil|undefined|yes|no|redacted)$|xxx|\*\*\*|\.\.\.|^your|^change[-_]?me/i
const SEPARATOR = /[-_./:, ]+/
const WORD = /^(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,14})*|[A-Z]{1,11}|\d{0,4})$/
/** As in `payments-v2` and `k8s-prod`. Standing alone, `abc123` is a password. */
const SHORT_TAG = /^[a-z]{1,3}\d{1,2}[a-z]?$/
const CHANGE = /[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z]|[a-z][A-Z])|\d(?=[A-Za-z])/g
const LONG_HEX = /[\da-f]{16}|[\da-f]{8}-[\da-f]{4}-/i

/** Whether `value` only says where a credential would go: a variable, a template, a path or `xxx`. */
export function isPlaceholder(value: string): boolean {
  return VARIABLE.test(value) || STAND_IN.test(value) || HIDDEN.startsWith(value) || value.includes(HIDDEN)
}

/** Whether `value` is made of words and small numbers, as the names of services, files and settings are. */
export function isOrdinary(value: string): boolean {
  const words = value.split(SEPARATOR)
  if (words.length === 1) return WORD.test(value) || /^\d{1,11}$/.test(value)
  return words.every(word => WORD.test(word) || SHORT_TAG.test(word))
}

/** Whether a machine is likely to have made `value` up. Hashes and ids pass too, so it needs other evidence. */
export function looksRandom(value: string): boolean {
  if (value.length < MIN_RANDOM_CHARS) return false
  const changes = value.match(CHANGE)?.length ?? 0
  return LONG_HEX.test(value) || changes >= RANDOM_CHANGES_PER_CHAR * value.length
}

/** Whether `value` has a long word of small letters, capitals and digits, as passwords do and settings do not. */
export function looksLikePassword(value: string): boolean {
  const isMixed = (word: string): boolean => /[a-z]/.test(word) && /[A-Z]/.test(word) && /\d/.test(word)
  return value.split(/[-./: ]/).some(word => word.length >= MIN_RANDOM_CHARS && isMixed(word))
}

/** Whether a value that is known to be a credential in one place can be hidden everywhere, and spoil no other text. */
export function isDistinctive(value: string): boolean {
  if (value.length < MIN_DISTINCTIVE_CHARS) return false
  const isLikePassword = /[A-Z][a-z]+[-_.]\d/.test(value) || value.split(/[-_ ]/).length >= PASSPHRASE_WORDS
  return isLikePassword || !isOrdinary(value)
}
