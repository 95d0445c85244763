/** What a conversation gives to one that continues or mentions it. No model is asked, and no credential goes along. */
import type { Carried } from '../log/carried.ts'
import { dayOf } from '../log/node.ts'
import { conversationTag, inConversation } from '../log/refs.ts'
import type { Said } from '../log/said.ts'
import { isOpen, type Item, itemsOf, type Notebook, stateOf } from '../notes/items.ts'
import { isUsers } from '../notes/pins/passages.ts'
import { answersIn, textOfPassage } from '../notes/pins/text.ts'
import { openingOf, wordsOffer } from '../packet/words/choose.ts'
import { titleOf } from '../search/other.ts'
import { lineCost, within } from '../text/estimate.ts'
import { head } from '../text/text.ts'

/** The shares of a packet's budget that the user's messages and the items may take, and one item's body of theirs. */
const SHARE = { words: 1 / 6, items: 1 / 6, body: 1 / 2 }
const CHARS_PER_TOKEN = 3
/** The latest messages say what the work is now, whether or not a digest has judged them. */
const LATEST_MESSAGES = 3
/** In the order in which they claim room. A job stays with the conversation that started it. */
const KINDS = ['todo', 'plan', 'refusal', 'next', 'answer', 'risk', 'decision', 'finding', 'action'] as const
const LAST_ANSWER = 'What the assistant said last in turn'
/** So many go along, the latest of them whole and the others with this much of their start. */
const ANSWERS = { most: 8, whole: 2, chars: 600 }

function messagesToCarry({ history, ledger }: Notebook, binds: boolean): Said[] {
  const all = history.work.said.filter(said => said.speaker === 'user' && !said.rule)
  const isUnjudged = ({ node }: Said): boolean => !ledger.isJudged(node)
  const others = binds ? [...all.filter(isUnjudged), ...all.slice(-LATEST_MESSAGES)] : []
  return [...new Set([...openingOf(all), ...others])]
}

function pinsToCarry({ history, pins }: Notebook, items: readonly Item[]): Carried['pins'] {
  return pins.all.flatMap(({ note, passages, origin }) => {
    if (note === undefined) {
      return passages.flatMap(each => {
        const answers = answersIn(each).map(said => ({
          text: `${said.text}\n(This answers: ${said.asked})`,
          isUsers: true,
        }))
        return answers.length > 0 ? answers : [{ text: textOfPassage(history, each), isUsers: isUsers(each) }]
      })
    }
    const item = origin?.item && items.find(each => each.key === origin.item)
    return [{ text: item ? note + stateOf(item) : note, isUsers: origin?.isUsers ?? true }]
  })
}

/** No digest stands for the end of the work, so only the last answers say how far it got. The latest comes first. */
function lastAnswers({ history: { log, unfinished, credentials }, ledger }: Notebook): Carried['items'] {
  const byTurn = new Map(
    log.filter(node => node.kind === 'assistant' && node.text !== '').map(node => [node.turn, node]),
  )
  const latest = [...byTurn.values()].slice(-ANSWERS.most).reverse()
  return latest
    .filter((node, at) => at === 0 || !ledger.spanOf(node)?.notes)
    .map(({ turn, text }, at) => {
      const ending = unfinished.has(turn) ? `, which ${unfinished.get(turn)} before it was finished` : ''
      const body = at < ANSWERS.whole ? text : head(credentials.redact(text), ANSWERS.chars)
      return { kind: 'answer', text: `${LAST_ANSWER} ${turn}${ending}. It prevails over the older notes`, body }
    })
}

function itemsToCarry(notebook: Notebook, items: readonly Item[], binds: boolean): Carried['items'] {
  const open = items.filter(item => isOpen(item) && !item.text.startsWith(LAST_ANSWER)).reverse()
  const byKind = KINDS.flatMap(kind =>
    open.filter(item => item.kind === kind).map(({ text, body }) => ({ kind, text, body })),
  )
  // A correction's pin means little without the line that it corrects.
  const corrected = items
    .filter(item => item.correctedBy)
    .map(item => ({ kind: 'finding' as const, text: item.text + stateOf(item) }))
  const goal = notebook.history.work.said.findLast(said => said.speaker === 'goal')
  const objective = goal ? [{ kind: 'plan' as const, text: 'The objective of its latest goal', body: goal.text }] : []
  return [...(binds ? lastAnswers(notebook) : []), ...corrected, ...objective, ...byKind]
}

/** @param packetTokens - the budget of that conversation's packets. */
export function carry(notebook: Notebook, id: string, binds: boolean, packetTokens: number): Carried {
  const { history, ledger } = notebook
  const safe = (text: string): string => history.credentials.redact(text).toWellFormed()
  const items = itemsOf(notebook)

  const messages = messagesToCarry(notebook, binds)
  const lines = wordsOffer({ history, ledger, gone: messages.map(said => said.node) }).lines(SHARE.words * packetTokens)
  const words = lines.flatMap(line => (typeof line !== 'string' && line.words) || [])

  // Ended rules go too, with what ended them: a digest may have been misled, and a message above may hold one.
  const rules = items.filter(item => item.said?.speaker === 'user')

  const bodyChars = SHARE.body * SHARE.items * packetTokens * CHARS_PER_TOKEN
  const offered = itemsToCarry(notebook, items, binds).map(({ kind, text, body }) => {
    return { kind, text: safe(text), body: body && head(safe(body), bodyChars) }
  })
  const fitting = within(offered, SHARE.items * packetTokens, ({ text, body = '' }) => lineCost(text + body))
  return {
    version: 1,
    binds,
    id,
    title: titleOf(history),
    day: dayOf(history.log.at(-1) ?? { time: 0 }),
    words: words.map(({ text, asked }) => ({
      text: inConversation(safe(text), conversationTag(id)),
      asked: asked && safe(asked),
    })),
    pins: pinsToCarry(notebook, items).map(pin => ({ ...pin, text: safe(pin.text) })),
    rules: rules.map(({ text, closed }) => ({ text: safe(text), endedBy: closed && safe(closed.outcome) })),
    items: fitting,
    left: Math.max(0, messages.length - words.length) + offered.length - fitting.length,
  }
}
