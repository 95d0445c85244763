import assert from 'node:assert/strict'
import { blocksOf, messageOf, originalsOf } from '../support/audit.ts'
import { isNote, occurrences, textOf } from '../support/provider.ts'

/** Every message of a simulation holds one tag of its own, and a result shares the tag of its call. */
export const TAG = /tag\d+x/g

const isOurs = event => /dsh-context-steady/.test(event.data.source?.plugin ?? event.data.source?.kind)

/** What must hold, worked out from what the simulation did and from the raw log. */
export class Oracle {
  /** For each turn, the tags that a digester saw in a request that it answered well for that turn. */
  #digested = new Map()

  digested(request, refs) {
    const tags = textOf(request).match(TAG) ?? []
    for (const turn of refs.map(ref => Number.parseInt(ref.split(':')[2]))) {
      this.#digested.set(turn, new Set([...(this.#digested.get(turn) ?? []), ...tags]))
    }
  }

  /** Nothing was folded that a model had not seen and digested. */
  assertAuthority(chat) {
    const originals = new Map(originalsOf(chat).map(original => [original.event.seq, original]))
    for (const seq of chat.replacements.filter(isOurs).flatMap(event => event.sourceEventSeqs)) {
      const original = originals.get(seq)
      if (!original) continue
      const [tag] = JSON.stringify(original.message.content).match(TAG) ?? []
      const seen = this.#digested.get(original.turn)
      assert.ok(seen && (!tag || seen.has(tag)), `event ${seq} of turn ${original.turn} was folded without authority`)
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
    for (const { event, message } of originalsOf(chat)) {
      if (event.seq < summary || message.source.kind !== 'user') continue
      assert.ok(snapshot.includes(message.content[0].text.match(TAG)[0]), `a mention lacks event ${event.seq}`)
    }
  }

  /** A new recall note quotes only text that the log holds and that the request did not. */
  assertNoteIsNew(chat, { messages }) {
    const { content } = messages.at(-1)
    if (!isNote(content)) return
    const flat = text => text.replace(/\s+/g, ' ')
    const texts = originalsOf(chat).flatMap(({ message }) =>
      blocksOf(message).map(block => block.text ?? block.arguments),
    )
    const logged = flat(texts.filter(text => !isNote(text)).join(' '))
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
    // After an overflow the host may compact and retry within one step, where no note can be added.
    const latest = type => chat.events.findLast(event => event.type === type)?.seq ?? -1
    if (latest('compaction/summary') > latest('step/start')) return
    const text = textOf(request)
    pins.forEach((pin, at) => {
      const holds = text.includes(`>${pin.text}<`) && !text.includes(`has removed pin ${at + 1},`)
      assert.equal(holds, pin.inForce, `the request is wrong about pin ${at + 1}`)
    })
  }

  /** Each anchored message is in the request once, unless native compaction took it. */
  assertAnchored(chat, request) {
    const taken = new Set(chat.replacements.filter(event => !isOurs(event)).flatMap(event => event.sourceEventSeqs))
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
      const { text } = messageOf(event).content.at(-1)
      assert.equal(
        request.messages.filter(message => message.content === text).length,
        1,
        `anchored event ${event.seq} is not in the request once`,
      )
      if (event !== answer?.event) assert.equal(occurrences(request, text), 1, `anchored event ${event.seq} was copied`)
    }
  }
}
