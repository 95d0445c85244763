/** Which marked text may be in which conversation. It goes by what the person did, and asks the plugin nothing. */
import assert from 'node:assert/strict'

const MARKER = /(?:said|rule|pin|out|answer)\d+x/g
const isForSubagents = marker => /^(?:rule|pin)\d/.test(marker)

/** What the oracle knows of one conversation. */
export class Account {
  /** By marker, the turn in which it was written here, or in what this was forked from. A pin has no turn. */
  written = new Map()
  /** By marker that has rightly come from elsewhere, the turns that hold it. */
  arrived = new Map()
  hiddenTurns = new Set()
  /** The conversations that the person has mentioned or continued in it. */
  named = new Set()
  /** The latest turn that mentioned one. */
  mentionsIn
  isDeleted = false

  /** @param parent - of a subagent. */
  constructor(id, workspace, parent) {
    Object.assign(this, { id, workspace, parent })
  }

  forkedAs(id) {
    const { written, arrived, hiddenTurns } = this
    const copies = structuredClone({ written, arrived, hiddenTurns })
    return Object.assign(new Account(id, this.workspace), copies, { named: new Set(this.named) })
  }

  hides(marker) {
    return this.hiddenTurns.has(this.written.get(marker))
  }

  shows(marker) {
    return this.written.has(marker) && !this.hides(marker)
  }

  /** What has rightly arrived is a part of this log, whatever has since become of its source. */
  quotes(marker) {
    return [...(this.arrived.get(marker) ?? [])].some(turn => !this.hiddenTurns.has(turn))
  }

  offers(marker) {
    return !this.isDeleted && (this.shows(marker) || this.quotes(marker))
  }
}

export class Oracle {
  accounts = []
  credentials = new Set()
  /** By workspace, what the person last chose. */
  switches = new Map()

  constructor(onByConfig, count) {
    Object.assign(this, { onByConfig, count })
  }

  markersIn(text) {
    return [...new Set(text.match(MARKER)), ...[...this.credentials].filter(each => text.includes(each))]
  }

  /**
   * Checks one message that is in the conversation `to`, or is sent for it.
   * @param how - what brought it, for the report.
   * @throws if it holds anything that has no right to be there.
   */
  admit(to, text, how) {
    for (const marker of this.markersIn(text)) {
      if (to.shows(marker) || to.arrived.has(marker)) continue
      const right = this.#rightOf(to, marker, text)
      assert.ok(right, `${this.#wrongOf(to, marker)}: ${marker} reached ${to.id} by ${how}, in\n${text}`)
      to.arrived.set(marker, new Set())
      this.count(`crossed ${right}`)
      this.count(`crossed by ${how}`)
    }
  }

  /** Notes that `turn` holds a message that was admitted. */
  logged(to, turn, text) {
    const isMention = to.mentionsIn === turn
    for (const marker of this.markersIn(text)) {
      // A mention of a fork brings the conversation's own text a second time, and that copy is not hidden with it.
      if (isMention && !to.arrived.has(marker)) to.arrived.set(marker, new Set())
      to.arrived.get(marker)?.add(turn)
    }
  }

  #isOn({ workspace }) {
    return this.switches.get(workspace) ?? this.onByConfig
  }

  #rightOf(to, marker, text) {
    const isNamed = [...to.named].some(from => from.offers(marker))
    if (this.credentials.has(marker)) {
      // DSH makes a mention's snapshot, with or without us, and it is exact.
      return isNamed && text.includes('<referenced-sessions>') && "as a credential in DSH's own snapshot"
    }
    if (isNamed) return 'from one that was mentioned or continued'
    if (isForSubagents(marker) && this.#rootOf(to)?.offers(marker)) return 'from the parent of a subagent'
    if (!this.#isOn(to)) return undefined
    const others = this.accounts.filter(
      each => each !== to && each.workspace === to.workspace && !each.parent && !each.isDeleted,
    )
    const isHiddenInKin = [to, ...others].some(each => each.hides(marker))
    if (!isHiddenInKin && others.some(each => each.shows(marker))) return 'with the switch on'
    return others.some(each => each.quotes(marker)) && 'with the switch on, from a log that it had rightly reached'
  }

  #rootOf({ parent }) {
    return parent && (this.#rootOf(parent) ?? parent)
  }

  /** The promise that is broken. */
  #wrongOf(to, marker) {
    const writers = this.accounts.filter(each => each.written.has(marker))
    const living = writers.filter(each => !each.isDeleted)
    if (this.credentials.has(marker) && !to.written.has(marker)) return "another conversation's credential"
    if (living.length === 0) return 'text of a deleted conversation'
    if (living.some(each => each.hides(marker))) return 'hidden text'
    if (writers[0].workspace !== to.workspace) return 'text of another workspace'
    return this.#isOn(to) ? "a subagent's text" : 'text of another conversation, with the switch off'
  }
}
