/** What must hold of items, worked out from what the digester wrote and from the packets in the raw log. */
import assert from 'node:assert/strict'
import { blocksOf, messageOf } from '../support/audit.ts'
import { packetOf, wantedRefs } from '../support/provider.ts'
import { markersIn, turnsEverHidden, withHiding } from './hiding.ts'

export const ruleOf = marker => `Keep ${marker}.`
export const endingOf = marker => `Drop ${marker}.`
export const isRule = text => /^(?:Keep )?rule\d+x/.test(text)
export const isEnding = marker => marker.startsWith('end')

/** The turns of `dshcs:digest:4`, `dshcs:digest:4.2` or `dshcs:digest:4-9`. */
export function turnsOf(ref) {
  const [first, last = first] = ref
    .split(':')[2]
    .split('-')
    .map(turn => Number.parseInt(turn))
  return Array.from({ length: last - first + 1 }, (_, at) => first + at)
}

/** The items in `text`. A closed one has an `outcome`, which for a rule is the words that ended it. */
export function itemsIn(text) {
  return [...text.matchAll(/^\[(n\d+)\] (.*)/gm)].map(([, id, line]) => {
    const state = / \((?:closed in turn \d+:? ?(.*)|ended or changed in turn \d+, by these words: "(.*)")\)$/.exec(line)
    return { id, text: line.split(' (')[0], outcome: state?.[1] ?? state?.[2] }
  })
}

export const itemsOffered = request => itemsIn(`${packetOf(request)}\n${request.messages.at(-1).content}`)

const itemsOfPacket = event => itemsIn(blocksOf(messageOf(event))[0].text)

/** The number of the entry that wrote a line. */
const numberOf = text => Number(/^(?:Decision|Task|Outcome) (\d+)/.exec(text)?.[1])

/** Whether `ending` was said after `rule`, by the user or by whoever gave the rule. */
function mayEnd(originals, rule, ending) {
  const [given, ended] = [rule, ending].map(text => originals.find(each => each.markers.includes(markersIn(text)[0])))
  if (!given || !ended || ended.event.seq < given.event.seq) return false
  return ['user', given.message.source.kind].includes(ended.message.source.kind)
}

export class Items {
  /** By number, the entries of the replies that count. */
  #entries = new Map()
  /** By live conversation, the items that its side requests have listed. Only a packet must outlast a restart. */
  #listed = new WeakMap()
  #checkedPackets = new Set()

  constructor(count) {
    this.count = count
  }

  given(request, entries) {
    const shown = new Map(itemsOffered(request).map(({ id, text }) => [id, text]))
    for (const entry of entries) this.#entries.set(numberOf(entry.decisions[0]), { ...entry, shown })
  }

  /** Every line that a digest has given. */
  get lines() {
    return [...this.#entries.values()].flatMap(entry => [...entry.decisions, ...entry.nextSteps])
  }

  #closingsOf(id) {
    return [...this.#entries.values()].flatMap(({ ref, closes }) =>
      closes.filter(closing => closing.id === id).map(closing => ({ ...closing, ref })),
    )
  }

  /** The turns that an item comes from, where its text tells. */
  #turnsOf(originals, { text }) {
    if (isRule(text)) return [originals.find(({ markers }) => markers.includes(markersIn(text)[0])).turn]
    return this.#entries.has(numberOf(text)) ? turnsOf(this.#entries.get(numberOf(text)).ref) : undefined
  }

  /** An id means one item, and an item that can be told by its text has one id. */
  #assertIdsHold(chat) {
    const [texts, ids] = [new Map(), new Map()]
    for (const { id, text } of [...chat.packets.flatMap(itemsOfPacket), ...(this.#listed.get(chat) ?? [])]) {
      assert.equal(text, texts.get(id) ?? text, `${id} was given twice`)
      texts.set(id, text)
      if (!isRule(text) && !text.startsWith('Decision')) continue
      assert.equal(id, ids.get(text) ?? id, `"${text}" has changed its id`)
      ids.set(text, id)
    }
  }

  #assertClosedById(originals, { id, text, outcome }) {
    const closings = this.#closingsOf(id)
    if (!isRule(text)) {
      // A digest that is withheld for hidden text still closes its items, but its words may not be shown.
      const isWithheld = ({ ref }) => originals.some(({ turn, withheld }) => withheld && turnsOf(ref).includes(turn))
      const isNamed = closings.some(closing =>
        outcome === '' ? isWithheld(closing) : (closing.outcome ?? closing.quote) === outcome,
      )
      assert.ok(isNamed, `${id} is closed with "${outcome}", which no digest gave for that id`)
      assert.ok(!(numberOf(outcome) <= numberOf(text)), `${id} was closed before it was written`)
      return this.count('closed items shown')
    }
    const withdrawals = [...this.#entries.values()].flatMap(entry => entry.rules ?? [])
    const isNamed =
      closings.some(({ quote }) => quote === outcome) ||
      withdrawals.some(({ quote, withdrawnBy }) => quote === text && withdrawnBy === outcome)
    assert.ok(isNamed, `rule ${id} is ended by "${outcome}", which no digest gave for that id`)
    assert.ok(mayEnd(originals, text, outcome), `rule ${id} is ended by "${outcome}", which may not end it`)
    this.count('ended rules shown')
  }

  /** Of two entries in one packet, what the later has closed is not shown as open. */
  #assertClosingsCount(originals, items, touched) {
    const hidden = originals.filter(({ withheld }) => withheld).flatMap(({ markers }) => markers)
    const entries = new Set(items.flatMap(({ text }) => this.#entries.get(numberOf(text)) ?? []))
    for (const { ref, closes, shown } of entries) {
      for (const { id, quote } of closes) {
        const item = items.find(each => each.id === id && each.text === shown.get(id))
        if (!item || !(this.#turnsOf(originals, item)?.at(-1) < turnsOf(ref)[0])) continue
        const stands = quote && mayEnd(originals, item.text, quote) && !hidden.includes(markersIn(quote)[0])
        if (isRule(item.text) && !stands) continue
        // Only the first closing of an item is kept, and it is withheld with its digest.
        const closesIt = entry =>
          entry.closes.some(each => each.id === id) || entry.rules?.some(rule => rule.quote === item.text)
        if (
          [...this.#entries.values()].some(
            entry => closesIt(entry) && turnsOf(entry.ref).some(turn => touched.has(turn)),
          )
        ) {
          continue
        }
        assert.notEqual(item.outcome, undefined, `${id} is open, though the digest of ${ref} has closed it`)
      }
    }
  }

  /** In each new packet an item is closed if and only if a digest has closed its id. */
  assertPackets(chat) {
    for (const packet of chat.packets.filter(({ data }) => !this.#checkedPackets.has(data.id))) {
      this.#checkedPackets.add(packet.data.id)
      const items = itemsOfPacket(packet)
      const originals = withHiding(chat, packet.seq)
      for (const item of items.filter(({ outcome }) => outcome !== undefined)) this.#assertClosedById(originals, item)
      this.#assertClosingsCount(originals, items, turnsEverHidden(chat))
    }
    this.#assertIdsHold(chat)
  }

  /** No item goes in silence: a side request shows each earlier one that no digest has closed and no `hide` took. */
  assertOffered(chat, request) {
    const closing = request.messages.at(-1).content
    const listed = itemsIn(closing)
    const known = [...chat.packets.flatMap(itemsOfPacket), ...(this.#listed.get(chat) ?? [])]
    this.#listed.set(chat, [...(this.#listed.get(chat) ?? []), ...listed])
    this.#assertIdsHold(chat)
    // The simulation's transcripts are so small that they have room for few items.
    if (closing.startsWith('<digest_span')) return
    const shown = new Set(itemsOffered(request).map(({ id }) => id))
    const originals = withHiding(chat)
    const touched = turnsEverHidden(chat)
    const [before] = turnsOf(wantedRefs(request).at(-1))
    for (const item of known.filter(({ id, outcome }) => outcome === undefined && !shown.has(id))) {
      const turns = this.#turnsOf(originals, item)
      if (!turns || turns.at(-1) >= before || this.#closingsOf(item.id).length > 0) continue
      // A rule goes with its digest, which may be one of several turns.
      const entries = [...this.#entries.values()].filter(({ ref }) => turnsOf(ref).includes(turns[0]))
      if (entries.some(({ ref }) => turnsOf(ref).some(turn => touched.has(turn)))) continue
      assert.fail(`${item.id}, "${item.text}", is gone, though no digest has closed it`)
    }
    this.count('side requests that owed every open item')
  }
}
