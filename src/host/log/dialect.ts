import { PLUGIN } from '../dsh.ts'
import type {
  BatchSession,
  Entry,
  HostMessage,
  ReplaceOp,
  Services,
  Session,
  SessionEvent,
  Source,
  StoredLog,
} from '../dsh.ts'

/** How one log format spells what we write. Reading needs no dialect: `decode.ts` goes by an event's shape. */
export interface Dialect {
  readonly source: Source
  replaceOp(start: number, end: number): ReplaceOp
  /** A tool result with `text` as its whole content, and nothing else changed. */
  withText(result: HostMessage, text: string): HostMessage
}

const FORMAT_0: Dialect = {
  source: { kind: 'plugin', plugin: PLUGIN },
  replaceOp: (start, end) => ({ op: 'replace', start, end }),
  withText: (result, text) => ({ ...result, content: [{ ...result.content[0]!, content: [{ type: 'text', text }] }] }),
}

const FORMAT_3: Dialect = { ...FORMAT_0, replaceOp: (startSeq, endSeq) => ({ op: 'replace', startSeq, endSeq }) }

const FORMAT_4: Dialect = {
  ...FORMAT_3,
  source: { kind: `plugin:${PLUGIN}` },
  withText: (result, text) => ({ ...result, content: [{ type: 'text', text }] }),
}

const DIALECTS = new Map([
  [0, FORMAT_0],
  [3, FORMAT_3],
  [4, FORMAT_4],
])

/** The dialect of a log format, or undefined if we must not write to it. */
export function dialectOf(version: number): Dialect | undefined {
  return DIALECTS.get(version)
}

/** The getter came with the array form of `append`. Trying that form on an older host could log a bad event. */
function takesBatches(session: Session): session is Session & BatchSession {
  return 'currentBatchPublication' in session
}

/** Appends `entries` in order: all or none where the host can do that, and otherwise one by one. */
export function appendAll(session: Session, entries: readonly Entry[]): void {
  if (takesBatches(session)) {
    session.append(entries)
    return
  }
  for (const entry of entries) {
    if (entry[0] === 'compaction/prune') session.append(entry[0], entry[1])
    else session.append(...entry)
  }
}

/** The log from `seq` on. On format 0 this copies the whole log, so it is for catching up, not for each event. */
export function eventsFrom(session: Session, seq: number): readonly SessionEvent[] {
  const events = session.snapshotEvents?.(seq) ?? session.events?.slice(seq)
  if (!events) throw new Error('log: this host offers no way that we know to read it')
  return events
}

/** A session's log from storage, without resuming it. It rejects if there is none. */
export async function readStored(
  persistence: Services['sessionPersistence'],
  id: string,
): Promise<StoredLog | undefined> {
  if (!persistence.open) return persistence.inspect?.(id)
  const handle = await persistence.open(id, 'read')
  return handle
    .read()
    .then(({ events }) => ({ meta: handle.header, events }))
    .finally(() => handle.close())
}
