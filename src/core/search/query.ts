import { isUnspaced, termsOf, termsOfWord, wordsOf } from '../text/terms.ts'
import { anyOf } from '../text/text.ts'

export interface Term {
  readonly text: string
  /** How much of a word it is. The parts of an identifier share one, and so do overlapping pairs of characters. */
  readonly share: number
  /** Whether it may be no word at all, so that its absence says nothing. */
  readonly guessed?: boolean
  /** Whether it is a number or a whole identifier, which has no other wording. */
  readonly isName?: boolean
}

export interface Query {
  readonly terms: readonly Term[]
  /** Each two terms that stand side by side in it. */
  readonly pairs: ReadonlySet<string>
  /** Whose words a question asks about, as in "what did you say" and "what did I ask". */
  readonly about: 'words' | 'assistant' | undefined
}

/** Chinese words that say nothing of what a question is about. */
const STOP_WORDS = new Set(
  `的 了 吗 呢 吧 啊 是 在 有 和 把 被 给 我 你 他 她 它 这 那 个 都 也 就 还 又 我们 你们 我的 你的 这个 那个 这些 那些 什么 怎么
  为什么 怎么样 哪 哪个 哪些 哪里 哪儿 多少 几 请 请问 帮 帮我 一下 之前 以前 刚才 前面 当时 那次 后来 现在 来着 记得 时候 是不是
  有没有 可以 还是 到底 继续 好的 谢谢 好 做 能 要 说 接着 下一步 一步 下`.split(/\s+/),
)
/** Words that are about the asking, or about the conversation itself. They seldom stand in the answer. */
const ASKING = new Set(
  termsOf(`say tell mention suggest think ask want decide remember remind recall original originally actually exactly
  happen reason turn kind sort thing long many much use go come give take put know back ago last first
  ok okay thanks continue proceed keep next ahead sound good great fine step`),
)
const ASKING_SHARE = 0.25

const ABOUT = {
  words: anyOf(
    /\b(?:did|have|had|was) I\b|\bI (?:said|asked|told|gave|sent|pasted)\b|我(?:说|让|提|问|要求|给|贴)/,
    /\b(?:was|were) my\b/,
  ),
  assistant: /\b(?:did|have|had|were|could) you\b|\byour?\b|你/i,
}

/** The share of a pair of characters that stands across two words, and of a part of a word. */
const ACROSS_SHARE = 0.4
const PART_SHARE = 0.5

const segmenter = new Intl.Segmenter('zh', { granularity: 'word' })

/** The index holds every pair of characters. The words of the query tell which of them mean something. */
function unspacedTerms(run: string): Term[] {
  const words = [...segmenter.segment(run)]
  const wordAt = words.flatMap(word => Array.from(word.segment, () => word))
  const pairs = termsOfWord(run).flatMap((text, at) => {
    const [first, second = first] = [wordAt[at]!, wordAt[at + 1]]
    if (STOP_WORDS.has(first.segment) || STOP_WORDS.has(second.segment)) return []
    // The segmenter splits a word that it does not know into single characters.
    const unknown = first.segment.length === 1 && second.segment.length === 1
    return [{ text, share: first === second || unknown ? 1 : ACROSS_SHARE, guessed: first !== second }]
  })
  // The segmenter leaves a particle on a short word, as in 狗的.
  const bare = words.map(({ segment }) => [...segment].filter(char => !STOP_WORDS.has(char)).join(''))
  const singles = bare.filter((text, at) => text.length === 1 && !STOP_WORDS.has(words[at]!.segment))
  return [...pairs, ...singles.map(text => ({ text, share: PART_SHARE, guessed: true }))]
}

function spacedTerms(word: string): Term[] {
  return termsOfWord(word).map((text, at, all) => {
    if (at > 0) return { text, share: PART_SHARE }
    return { text, share: ASKING.has(text) ? ASKING_SHARE : 1, isName: all.length > 1 || /\d/.test(text) }
  })
}

export function pairOf(first: string, second: string): string {
  return `${first} ${second}`
}

export function parseQuery(text: string): Query {
  const inOrder = wordsOf(text).flatMap(word => (isUnspaced(word) ? unspacedTerms(word) : spacedTerms(word)))
  const fullest = new Map(inOrder.toSorted((a, b) => a.share - b.share).map(term => [term.text, term]))
  const about = (['words', 'assistant'] as const).find(kind => ABOUT[kind].test(text))
  return {
    about,
    terms: [...fullest.values()],
    pairs: new Set(inOrder.slice(1).map((term, at) => pairOf(inOrder[at]!.text, term.text))),
  }
}
