/** What a conversation gives to one that continues or mentions it. No model is asked, and no credential goes along. */
import type { Carried } from '../log/carried.ts'
import type { History } from '../log/history.ts'
import { dayOf, type Node } from '../log/node.ts'
import { conversationTag, inConversation } from '../log/refs.ts'
import type { Said } from '../log/said.ts'
import { isOpen, type Item, itemsOf, type Notebook } from '../notes/items.ts'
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
const LAST_ANSWER = 'The last thing that the assistant said there'

function messagesToCarry({ history, ledger }: Notebook, binds: boolean): Said[] {
  const all = history.work.said.filter(said => said.speaker !== 'coordinator' && !said.rule)
  const isUnjudged = ({ node }: Said): boolean => !ledger.spanOf(node)?.notes?.judged
  const others = binds ? [...all.filter(isUnjudged), ...all.slice(-LATEST_MESSAGES)] : []
  return [...new Set([...openingOf(all), ...others])]
}

function pinsToCarry({ history, pins }: Notebook): Carried['pins'] {
  return pins.all.flatMap(({ note, passages, corrects, brought }) => {
    if (note === undefined) {
      return passages.flatMap(each => {
        const answers = answersIn(each).map(said => ({
          text: `${said.text}\n(This answers: ${said.asked})`,
          isUsers: true,
        }))
        return answers.length > 0 ? answers : [{ text: textOfPassage(history, each), isUsers: isUsers(each) }]
      })
    }
    const wrong = corrects ? `\n(This corrects: ${corrects.wrong})` : ''
    return [{ text: note + wrong, isUsers: brought?.isUsers ?? true }]
  })
}

/** Where no digest stands for the end of the work, the last answer is all that says how far it got. */
function lastAnswer({ log, unfinished, turn }: History): Carried['items'] {
  const answer = log.findLast(node => node.kind === 'assistant' && node.text !== '')
  const ending = unfinished.has(turn) ? `. The last turn ${unfinished.get(turn)} before it was finished` : ''
  return answer ? [{ kind: 'answer', text: `${LAST_ANSWER}${ending}`, body: answer.text }] : []
}

function itemsToCarry({ history }: Notebook, items: readonly Item[], binds: boolean): Carried['items'] {
  const open = items.filter(item => isOpen(item) && !item.text.startsWith(LAST_ANSWER)).reverse()
  const byKind = KINDS.flatMap(kind =>
    open.filter(item => item.kind === kind).map(({ text, body }) => ({ kind, text, body })),
  )
  return [...(binds ? lastAnswer(history) : []), ...byKind]
}

/** @param packetTokens - the budget of that conversation's packets. */
export function carry(notebook: Notebook, id: string, binds: boolean, packetTokens: number): Carried {
  const { history, ledger, pins } = notebook
  const safe = (text: string): string => history.credentials.redact(text).toWellFormed()
  const items = itemsOf(notebook)

  const messages = messagesToCarry(notebook, binds)
  const lines = wordsOffer({ history, ledger, gone: messages.map(said => said.node) }).lines(SHARE.words * packetTokens)
  const words = lines.flatMap(line => (typeof line !== 'string' && line.words) || [])

  // A rule that has ended must not come back as binding with the message that holds it.
  const quoted = new Set<Node>([...messages, ...pins.all.flatMap(pin => pin.passages)].map(({ node }) => node))
  const rules = items.filter(item => item.said?.speaker === 'user' && (!item.closed || quoted.has(item.node)))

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
    pins: pinsToCarry(notebook).map(pin => ({ ...pin, text: safe(pin.text) })),
    rules: rules.map(({ text, closed }) => ({ text: safe(text), endedBy: closed && safe(closed.outcome) })),
    items: fitting,
    left: Math.max(0, messages.length - words.length) + offered.length - fitting.length,
  }
}
