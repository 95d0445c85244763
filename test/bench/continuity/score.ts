import { textOf } from '../../support/provider.ts'

/** Whether a request holds all of the right evidence, and no outdated evidence without its correction. */
export function scoreRequest({ evidence, outdated }, request) {
  const seen = textOf(request)
  const missing = evidence.filter(text => !seen.includes(text))
  const misleading = outdated.filter(({ text, correction }) => seen.includes(text) && !seen.includes(correction))
  const right = missing.length === 0
  const clean = misleading.length === 0
  return { right, clean, passed: right && clean, missing: missing.length }
}

export function isRightAnswer({ expected, forbidden }, answer) {
  // A model may write 12345 as 12,345, and capitalise a name that starts a sentence.
  const plain = answer.toLowerCase().replace(/(?<=\d),(?=\d{3}\b)/g, '')
  const says = text => plain.includes(text.toLowerCase())
  return expected.every(says) && !forbidden.some(says)
}

const assistantMessages = request => request.messages.filter(message => message.role === 'assistant').length

/** Each step adds one assistant message, so a request that has no more of them than the one before follows a fold. */
export function foldsIn(requests) {
  const counts = requests.map(assistantMessages)
  return counts.filter((count, at) => at > 0 && count <= counts[at - 1]).length
}
