import assert from 'node:assert/strict'
import { blocksOf, messageOf, originalsOf } from '../support/audit.ts'
import { isNote, occurrences, textOf } from '../support/provider.ts'
import { withHiding } from './hiding.ts'
import { turnsOf } from './items.ts'

/** Every message of a simulation holds one tag of its own, and a result shares the tag of its call. */
export const TAG = /tag\d+x/g

const isOurs = event => /dsh-context-steady/.test(event.data.source?.plugin ?? event.data.source?.kind)

const saying = pattern => event => pattern.test(blocksOf(messageOf(event))[0]?.text)
const isForHiding = saying(/^\[context-steady(?: stub)?: the user has hidden/)
const isWithoutImages = saying(/^\[context-steady: this message's images/)

/** The original that a stub, or a message without its images, stands for. Any other event stands for itself. */
function sourceOf(chat, seq) {
  const event = chat.events[seq]
  const standsIn = event.surfaceOp?.op === 'replace' && (event.type === 'tool/result' || isWithoutImages(event))
  return standsIn ? sourceOf(chat, event.sourceEventSeqs[0]) : seq
}

/** What must hold, worked out from what the simulation did and from the raw log. */
export class Oracle {
  /** For each turn, the tags that a digester saw in a request that it answered well for that turn. */
  #digested = new Map()

  digested(request, refs) {
    const tags = textOf(request).match(TAG) ?? []
    for (const turn of refs.flatMap(turnsOf)) {
      this.#digested.set(turn, new Set([...(this.#digested.get(turn) ?? []), ...tags]))
    }
  }

  /** Nothing was folded that a model had not seen and digested, and `hide` took only what it may. */
  assertAuthority(chat) {
    for (const replacement of chat.replacements.filter(each => isOurs(each) && !isWithoutImages(each))) {
      const seqs = replacement.sourceEventSeqs.map(seq => sourceOf(chat, seq))
      const originals = withHiding(chat, replacement.seq).filter(({ event }) => seqs.includes(event.seq))
      let callIsHidden = false
      for (const { event, turn, message, isCopy, withheld } of originals) {
        if (event.type === 'assistant/message') callIsHidden = withheld
        // A result cannot stay without its call, even if it alone has been unhidden.
        if (withheld || (callIsHidden && event.type === 'tool/result')) continue
        const [tag] = isCopy ? [] : (JSON.stringify(message.content).match(TAG) ?? [])
        const seen = this.#digested.get(turn)
        assert.ok(seen && (!tag || seen.has(tag)), `event ${event.seq} of turn ${turn} was folded without authority`)
      }
    }
  }

  /** Each prompt is in the log once, or waits in the inbox for the next turn. */
  assertDelivered(chat, prompts) {
    const { nextStep = [], nextTurn = [] } = chat.agent.inbox ?? {}
    const messages = [...originalsOf(chat).map(original => original.message), ...nextStep, ...nextTurn]
    for (const prompt of prompts) {
      const copies = messages.filter(message => message.content[0]?.text === prompt).length
      assert.equal(copies, 1, `"${prompt.slice(0, 20)}" is there ${copies} times`)
    }
  }

  /** The `snapshot` of a mention holds each prompt that came after the last native summary. */
  assertMentioned(chat, snapshot) {
    const summary = chat.events.findLast(event => event.type === 'compaction/summary')?.seq ?? -1
    for (const { event, message, withheld } of withHiding(chat)) {
      if (event.seq < summary || withheld || message.source.kind !== 'user') continue
      assert.ok(snapshot.includes(message.content[0].text.match(TAG)[0]), `a mention lacks event ${event.seq}`)
    }
  }

  /** A new recall note quotes only text that the log or a digest's `lines` hold, and that the request did not. */
  assertNoteIsNew(chat, { messages }, lines) {
    const { content } = messages.at(-1)
    if (!isNote(content)) return
    const flat = text => text.replace(/\s+/g, ' ')
    const texts = originalsOf(chat).flatMap(({ message }) =>
      blocksOf(message).map(block => block.text ?? block.arguments),
    )
    const logged = flat([...texts.filter(text => !isNote(text)), ...lines].join(' '))
    const shown = flat(textOf({ messages: messages.slice(0, -1) }))
    for (const [, quote] of content.matchAll(/^\| ([^[…\n]+)(.*)$/gm)) {
      assert.ok(logged.includes(quote.trim()), `a note quotes what the log lacks: ${quote}`)
    }
    for (const [, quote] of content.matchAll(/^\| (.*[^…])$/gm)) {
      assert.ok(!shown.includes(quote), `a note repeats what is in view: ${quote}`)
    }
  }

  /** Each pin in force is in the request, and one that was removed is there only with the note that says so. */
  assertPinned(chat, request, pins) {
    const text = textOf(request)
    const hidden = withHiding(chat).filter(original => original.withheld)
    pins.forEach((pin, at) => {
      if (pin.seqs) {
        // A pin of a passage rests while that is hidden.
        const rests = hidden.some(({ event }) => pin.seqs.includes(event.seq))
        const isShown = text.includes(` pin=${at + 1}>`) || text.includes(`Pin ${at + 1} quotes`)
        if (pin.inForce && !rests) assert.ok(isShown, `the request lacks pin ${at + 1}`)
        return
      }
      const holds = text.includes(`>${pin.text}<`) && !text.includes(`has removed pin ${at + 1},`)
      assert.equal(holds, pin.inForce, `the request is wrong about pin ${at + 1}`)
    })
  }

  /** Each anchored message is in the request once, unless native compaction or `hide` took it. */
  assertAnchored(chat, request) {
    const taken = new Set()
    for (const event of chat.replacements.filter(each => !isOurs(each) || isForHiding(each))) {
      for (const seq of event.sourceEventSeqs) taken.add(sourceOf(chat, seq))
    }
    const originals = originalsOf(chat)
    const open = originals.at(-1).turn
    const from = kind => originals.filter(({ message }) => (message.source.plugin ?? message.source.kind).match(kind))
    const latestByScope = new Map(
      from(/^agent-instructions$/).map(original => [original.message.source.changes[0].scope, original]),
    )
    const answer = originals.findLast(
      ({ event, message }) => event.type === 'assistant/message' && message.content.at(-1)?.type === 'text',
    )
    const said = from(/^(?:user|goal|coordinator|agent-message|subagent-report|subagent-settled)$/).filter(
      ({ turn }) => turn === open,
    )
    const replies = originals.filter(({ turn, event }) => turn === open && event.type === 'assistant/message')
    // Steering that the model has answered may be folded, and is then among the user's words.
    const isAnswered = ({ event }) => event.seq > replies[0]?.event.seq && event.seq < replies.at(-1).event.seq
    const anchored = [
      ...said.filter(original => !isAnswered(original)),
      ...from(/system-prompt|runtime-context/).slice(-1),
      ...latestByScope.values(),
    ]
    for (const { event } of [...anchored, ...(answer ? [answer] : [])].filter(
      original => !taken.has(original.event.seq),
    )) {
      const { content } = messageOf(event)
      const { text } = content.findLast(block => block.type === 'text')
      // A message may lose its images, and is then quoted.
      const isIt = sent => sent === text || (content.at(-1).type === 'image' && sent.includes(text))
      assert.equal(
        request.messages.filter(message => isIt(message.content)).length,
        1,
        `anchored event ${event.seq} is not in the request once`,
      )
      // The model's own search may quote it, and a digest may ask for that result.
      const unquoted = occurrences(request, text) - occurrences(request, `| ${text}`)
      if (event !== answer?.event) assert.equal(unquoted, 1, `anchored event ${event.seq} was copied`)
    }
  }
}
