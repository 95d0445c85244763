/** A short conversation on a session of the host's own class. No store knows of it, so it is never saved or shown. */
import { randomUUID } from 'node:crypto'
import type { Block, Session, SessionEvent } from '../dsh.ts'
import { userMessage } from '../log/writer.ts'

/** What we use of the class itself, and of `append` beyond our own writes. */
interface SessionClass {
  create?(id: string, seed?: readonly SessionEvent[]): Session
}
interface Appending {
  append(type: string, data: object, intent?: object): SessionEvent
}

export const PROMPT = 'A prompt that stays.'
const OUTPUT = 'A line of output that is long enough to be worth removing.\n'.repeat(20)
const TOOL = 'probe'
const APPEND = { surfaceOp: 'append' }

/** A session that belongs to no store, of the same class as `live`. With `seed`, the host reads that as a log. */
export function detachedSession(live: Session, seed?: readonly SessionEvent[]): Session {
  const maker = live.constructor as SessionClass
  if (typeof maker.create !== 'function') throw new Error('the host has no Session.create')
  return maker.create(`context-steady-check-${randomUUID()}`, seed)
}

function resultOf(format: number, callId: string): object {
  const content: Block[] = [{ type: 'text', text: OUTPUT }]
  const common = { id: randomUUID(), source: { kind: 'tool', callId } }
  const body = { toolCallId: callId, content, isError: false }
  if (format >= 4) return { ...common, role: 'tool', ...body }
  return { ...common, role: 'user', content: [{ type: 'tool-result', ...body }] }
}

/** Opens a turn with `PROMPT`, and takes `steps` steps that each call a tool. */
export function playTurn(session: Session, steps: number): void {
  const log = session as unknown as Appending
  const format = session.header.version
  log.append('turn/start', { turn: 1 })
  for (let step = 1; step <= steps; step++) {
    const place = { turn: 1, step }
    const call = { name: TOOL, arguments: '{}' }
    const callId = `call-${step}`
    const content = [{ type: 'tool-call', id: callId, ...call }]
    const source = { kind: 'model', provider: TOOL, model: TOOL }
    const message = { id: randomUUID(), role: 'assistant', content, source }

    log.append('step/start', place)
    if (step === 1) log.append('user/message', userMessage(PROMPT, { kind: 'user' }), APPEND)
    log.append('assistant/message', { ...place, message, ...(format > 0 && { stream: [] }) }, APPEND)
    const { seq } = log.append('tool/call', { ...place, callId, ...call })
    log.append('tool/result', { ...place, message: resultOf(format, callId) }, { ...APPEND, sourceEventSeqs: [seq] })
    log.append('step/end', place)
  }
}

export function appendMessage(session: Session, message: object): void {
  ;(session as unknown as Appending).append('user/message', message, APPEND)
}
