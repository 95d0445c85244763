/** Makes each kind of write on a scratch session, with the real writer, and compares what the host makes of it. */
import { isDeepStrictEqual } from 'node:util'
import { Config } from '../../core/config/config.ts'
import type { Node } from '../../core/log/node.ts'
import { NO_SIDE_USAGE, RECORD_VERSION } from '../../core/notes/stored.ts'
import { MARKER } from '../../core/policy/fold/build.ts'
import { ConversationState } from '../../core/state/state.ts'
import { sum } from '../../core/text/lists.ts'
import type { Session, TokenMeter } from '../dsh.ts'
import { decode, decodeMessage } from '../log/decode.ts'
import { eventsFrom } from '../log/dialect.ts'
import type { Dialect } from '../log/dialect.ts'
import { noteMessage, writeFold, writeStubs } from '../log/writer.ts'
import type { Target } from '../log/writer.ts'
import { appendMessage, detachedSession, playTurn, PROMPT } from './scratch.ts'

/** One step is folded into a marker, one is stubbed, one is folded into the packet, and one stays. */
const STEPS = 4
const [STUB, PACKET, NOTE] = ['A stub.', 'A packet.', 'A note.']
const RECORD = {
  version: RECORD_VERSION,
  spans: [],
  ids: {},
  checkpoint: { spans: 0, through: null },
  usage: NO_SIDE_USAGE,
} as const

function expect(holds: boolean, otherwise: string): void {
  if (!holds) throw new Error(otherwise)
}

/** The text of each message that the host would send. */
function textsSent(session: Session): string[] {
  return session.deriveMessages().map(message => decodeMessage('user/message', message, -1, false).text)
}

export class Rehearsal {
  private readonly live: Session
  private readonly dialect: Dialect
  private readonly meter: TokenMeter
  private session!: Session
  private output = ''
  private tokensBefore = 0

  /** By name, in order. Each throws if the host differs, and needs those before it. */
  readonly stages: Readonly<Record<string, () => void>> = {
    'a scratch session': () => this.open(),
    'reading the log': () => this.read(),
    'the meter': () => void (this.tokensBefore = this.metered()),
    'a stub': () => this.stub(),
    'a fold': () => this.fold(),
    'a recall note': () => this.note(),
    'reopening the log': () => this.reopen(),
  }

  constructor(live: Session, dialect: Dialect, meter: TokenMeter) {
    this.live = live
    this.dialect = dialect
    this.meter = meter
  }

  /** The scratch session as we read it now. */
  private target(): Target {
    const { session, dialect, meter } = this
    const state = new ConversationState(Config.parse({}))
    for (const event of eventsFrom(session, 0)) {
      const fact = decode(event)
      if (fact) state.add(fact)
    }
    expect(state.unreadableRecords === 0, "the packet's record does not come back")
    const handles = state.history.surface.map(node => node.handle)
    expect(isDeepStrictEqual(handles, [...session.surface.nodes]), "the host's surface is not what its log says")
    return { session, dialect, meter, history: state.history }
  }

  private expectSent(...texts: string[]): void {
    expect(isDeepStrictEqual(textsSent(this.session), texts), 'the messages that the host derives are not as expected')
  }

  private metered(): number {
    const { nodes } = this.meter.measure(this.session)
    const seqs = nodes.map(node => node.seq)
    expect(isDeepStrictEqual(seqs, [...this.session.surface.nodes]), 'it does not price each node of the surface')
    const tokens = sum(nodes, node => node.heuristicTokens ?? node.tokens)
    expect(Number.isSafeInteger(tokens) && tokens > 0, 'its prices are not whole numbers of tokens')
    return tokens
  }

  private open(): void {
    this.session = detachedSession(this.live)
    expect(this.session.header.version === this.live.header.version, 'it has another log format than a live one')
    playTurn(this.session, STEPS)
  }

  private read(): void {
    const { log } = this.target().history
    const [prompt, call, result] = log
    const isWhole = log.length === 1 + 2 * STEPS && prompt?.kind === 'words' && result?.call === call?.calls[0]
    expect(isWhole && this.session.seq === eventsFrom(this.session, 0).length, 'its events are not as expected')
    this.output = result!.text
    this.expectSent(...log.map(node => node.text))
    this.session.requestHeader()
  }

  private stub(): void {
    const target = this.target()
    const { output } = this
    writeStubs(target, [{ node: target.history.log[4]!, text: STUB, gain: 0 }])
    this.expectSent(PROMPT, '', output, '', STUB, '', output, '', output)
  }

  private fold(): void {
    const target = this.target()
    const step = (number: number): Node[] => target.history.surface.slice(2 * number - 1, 2 * number + 1)
    writeFold(target, { runs: [step(1), step(3)], packet: PACKET, record: { ...RECORD, spans: [] } })
    this.expectSent(PROMPT, MARKER, '', STUB, PACKET, '', this.output)
    const { log, surface } = this.target().history
    expect(log.filter(node => node.text === this.output).length === STEPS, 'the log no longer holds the originals')
    expect(surface[4]?.kind === 'packet', "the packet's source does not come back")
    expect(this.metered() < this.tokensBefore, 'the meter does not fall')
  }

  private note(): void {
    const before = textsSent(this.session)
    appendMessage(this.session, noteMessage(this.dialect, NOTE, NOTE))
    this.expectSent(...before, NOTE)
  }

  /** The host accepts some events that it refuses when it next reads the log. */
  private reopen(): void {
    const reopened = detachedSession(this.live, eventsFrom(this.session, 0))
    expect(isDeepStrictEqual(reopened.deriveMessages(), this.session.deriveMessages()), 'it gives other messages')
  }
}
