import { closingById, fillerDigester, fillerEntry, textOf, wantedRefs } from '../../support/provider.ts'

const marksOf = ({ evidence, outdated }) => [...evidence, ...outdated.flatMap(item => [item.text, item.correction])]

/**
 * Whether a model that was sent `request` could write `line` about `turn`: it must see the turn or an earlier note
 * with that line, and every scored text that the line holds.
 */
function knowledgeOf(scenario, request) {
  const seen = textOf(request)
  const unseenMarks = marksOf(scenario).filter(mark => !seen.includes(mark))
  return (turn, line) => {
    const hasSource = seen.includes(turn.user) || seen.includes(line)
    return hasSource && !unseenMarks.some(mark => line.includes(mark))
  }
}

function digestOf(turn, ref, knows) {
  if (!turn?.digest) return fillerEntry(ref)
  const isKnown = line => knows(turn, line.text ? Object.values(line).join(' ') : line)
  const lists = Object.entries(turn.digest).map(([key, lines]) => [key, lines.filter(isKnown)])
  return { intent: fillerEntry(ref).intent, ...Object.fromEntries(lists) }
}

/** The digests' facts as prose: what they close is left out, and an answer that they keep is written out whole. */
function summaryOf(scenario, knows) {
  let facts = []
  for (const turn of scenario.turns.filter(({ digest }) => digest)) {
    const { closes = [], keep, ...lists } = turn.digest
    const lines = [...Object.values(lists).flat(), ...(keep ? [turn.answer] : [])]
    facts = facts.filter(fact => !closes.some(({ text }) => text === fact && knows(turn, text)))
    facts.push(...lines.filter(line => knows(turn, line)))
  }
  return facts.join('\n')
}

function ideal(scenario) {
  return request => {
    const knows = knowledgeOf(scenario, request)
    const entries = closingById(request, (turn, ref) => digestOf(scenario.turns[turn - 1], ref, knows))
    const reply = fillerDigester(request, entries)
    const isDigest = wantedRefs(request).length > 0
    return isDigest ? reply : { ...reply, text: `${summaryOf(scenario, knows)}\n${reply.text}` }
  }
}

/** For each setting, makes the one summariser that answers both our digest requests and native compaction's. */
export const SUMMARISERS = { filler: () => request => fillerDigester(request), ideal }
