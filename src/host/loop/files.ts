import type { DiskText } from '../../core/packet/work.ts'
import type { Context, FileService, Session } from '../dsh.ts'
import { waitFor } from './deadline.ts'

/** A step waits no longer than this for the files. What has not arrived by then is inferred from the log. */
const WAIT_MS = 500
/** A larger file is not read. */
const MAX_BYTES = 1_000_000
/** Reads in flight at once, so that a slow service answers for the first files rather than for none. */
const READERS = 8

/** The service that this conversation's file tools use. An agent's preset may mount one of its own. */
export function fileServiceOf(ctx: Context, session: Session): FileService | undefined {
  try {
    const agent = ctx.get('agents')?.get(session.id)
    const own = agent && ctx.get('agentPresets')?.serviceFor(agent, 'fs')
    return own ?? ctx.get('fs')
  } catch {
    // A host that finds it in another way costs the comparison, and not the fold.
    return undefined
  }
}

/** Null if the file is gone, and undefined if there is no telling. */
async function textOf(fs: FileService, path: string, signal: AbortSignal): Promise<string | null | undefined> {
  try {
    const target = await fs.resolve(path, { signal })
    const info = await fs.stat(target, signal)
    if (info?.type !== 'file') return null
    if (info.size === undefined || info.size > MAX_BYTES) return undefined
    return await fs.readText(target, signal)
  } catch {
    return undefined
  }
}

/**
 * What `files` hold now, as far as the service says so in time. It never throws.
 * Approvals and the record of what the model has read belong to the tools, so asking the service touches neither.
 * @param files - absolute paths, the most wanted first.
 */
export async function readDisk(fs: FileService, files: readonly string[], signal: AbortSignal): Promise<DiskText> {
  const disk = new Map<string, string | null>()
  const finished = new AbortController()
  const queue = files.values()
  const readOn = async (): Promise<void> => {
    for (const file of queue) {
      const text = await textOf(fs, file, finished.signal)
      if (finished.signal.aborted) return
      if (text !== undefined) disk.set(file, text)
    }
  }
  await waitFor(Promise.all(Array.from({ length: READERS }, readOn)), WAIT_MS, { signal })
  finished.abort()
  return disk
}
