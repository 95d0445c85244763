const [LOWER, UPPER, DIGIT, SPACE, BREAK, SIGN, WIDE, OTHER] = [0, 1, 2, 3, 4, 5, 6, 7]

const ASCII = Uint8Array.from({ length: 128 }, (_, code) => {
  const char = String.fromCharCode(code)
  if (/[a-z]/.test(char)) return LOWER
  if (/[A-Z]/.test(char)) return UPPER
  if (/\d/.test(char)) return DIGIT
  if (/[ \t]/.test(char)) return SPACE
  return /[\r\n]/.test(char) ? BREAK : SIGN
})

/** Hundredths of a token that a character adds: a row for the class before it, a column for its own. */
// prettier-ignore
const COST = Uint8Array.from([
  3, 120, 150, 0, 90, 65, 100, 40,
  10, 30, 150, 0, 90, 65, 100, 40,
  130, 130, 34, 0, 90, 95, 100, 90,
  85, 95, 190, 4, 60, 95, 110, 110,
  90, 100, 100, 75, 5, 95, 100, 100,
  45, 60, 100, 0, 5, 20, 100, 90,
  100, 100, 100, 0, 50, 80, 85, 90,
  40, 70, 100, 10, 50, 70, 90, 30,
])

/** A longer text than these make up is estimated from samples, so that a huge result costs no time. */
const SAMPLES = 64
const SAMPLE_CHARS = 512

function classOf(code: number): number {
  if (code < 128) return ASCII[code]!
  return code >= 0x2e80 ? WIDE : OTHER
}

function scan(text: string, from: number, to: number): number {
  let total = 0
  let before = SPACE
  for (let at = from; at < to; at++) {
    const code = text.charCodeAt(at)
    const now = classOf(code)
    total += COST[before * 8 + now]!
    before = now
  }
  // No run of letters, however regular, packs more than eight to a token.
  return Math.max(total / 100, (to - from) / 8)
}

/**
 * Tokens in `text`, guessed from its character classes, so that no tokenizer has to load.
 * Unlike characters ÷ 4 it holds for Chinese, numbers and hashes. Long texts are sampled.
 */
export function estimate(text: string): number {
  if (text.length <= SAMPLES * SAMPLE_CHARS) return Math.ceil(scan(text, 0, text.length))
  const stride = Math.floor(text.length / SAMPLES)
  let total = 0
  for (let sample = 0; sample < SAMPLES; sample++) total += scan(text, sample * stride, sample * stride + SAMPLE_CHARS)
  return Math.ceil((total * text.length) / (SAMPLES * SAMPLE_CHARS))
}

/** The items that fit `budget`, taken in the order given. One that is too large is passed over. */
export function within<T>(items: Iterable<T>, budget: number, cost: (item: T) => number): T[] {
  const taken: T[] = []
  let left = budget
  for (const item of items) {
    if (left <= 0) break
    const tokens = cost(item)
    if (tokens > left) continue
    left -= tokens
    taken.push(item)
  }
  return taken
}

export function lineCost(line: string): number {
  return estimate(line) + 1
}
