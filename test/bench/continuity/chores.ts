import { chinese, prose } from '../../support/text.ts'

/** About `tokens` tokens that hold no fact. */
const textIn = (language, tokens, seed) => (language === 'zh' ? chinese(tokens * 1.2, seed) : prose(tokens * 4.3, seed))

/** Each result is under the size that DSH's pruner cuts, so that native compaction has to summarise. */
const RESULT_TOKENS = 1800
const RESULTS = 6
const REASONING_TOKENS = 9000
const PASTED_TOKENS = 400

function write(language, index) {
  const part = index + 1
  const text = (tokens, salt) => textIn(language, tokens, part * 100 + salt)
  const isChinese = language === 'zh'
  const task = isChinese
    ? `第 ${part} 批材料应该和这段笔记对一下：`
    : `Batch ${part} should be checked against these notes:`
  return {
    user: `${task}\n${text(PASTED_TOKENS, 0)}`,
    reasoning: text(REASONING_TOKENS, 1),
    calls: Array.from({ length: RESULTS }, (_, at) => ({
      tool: 'bash',
      args: { command: `archive show ${part} ${at + 1}` },
      result: text(RESULT_TOKENS, at + 2),
    })),
    answer: isChinese ? `第 ${part} 批没有问题。` : `Batch ${part} is in order.`,
  }
}

const written = { en: [], zh: [] }

/** Turns of unrelated work, of about 20,000 tokens each. All scenarios share them, so their tokens are counted once. */
export function chores(language, from, to) {
  const turns = written[language]
  while (turns.length < to) turns.push(write(language, turns.length))
  return turns.slice(from, to)
}
