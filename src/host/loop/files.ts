import type { Context, FileService, Session } from '../dsh.ts'
import { waitFor } from './deadline.ts'

/** A step waits no longer than this for the files. What has not arrived by then is left out. */
const WAIT_MS = 500
/** A larger file is not read. */
const MAX_BYTES = 1_000_000
/** A digest that needs more files than this has not chosen. */
const MAX_FILES = 20

/** The service that this conversation's file tools use. An agent's preset may mount one of its own. */
export function fileServiceOf(ctx: Context, session: Pick<Session, 'id'>): FileService | undefined {
  try {
    const agent = ctx.get('agents')?.get(session.id)
    const own = agent && ctx.get('agentPresets')?.serviceFor(agent, 'fs')
    return own ?? ctx.get('fs')
  } catch {
    // A host that finds it in another way costs the files' text, and not the fold.
    return undefined
  }
}

async function textOf(fs: FileService, path: string, signal: AbortSignal): Promise<string | undefined> {
  const target = await fs.resolve(path, { signal })
  const info = await fs.stat(target, signal)
  return info?.type === 'file' && (info.size ?? Infinity) <= MAX_BYTES ? fs.readText(target, signal) : undefined
}

/**
 * What `files` hold now, as far as the service says so in time. It never throws.
 * Approvals and the record of what the model has read belong to the tools, so asking the service touches neither.
 * @param files - absolute paths, the most wanted first.
 */
export async function readDisk(
  fs: FileService,
  files: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const disk = new Map<string, string>()
  const finished = new AbortController()
  const reads = files.slice(0, MAX_FILES).map(async file => {
    const text = await textOf(fs, file, finished.signal)
    if (text !== undefined && !finished.signal.aborted) disk.set(file, text)
  })
  await waitFor(Promise.allSettled(reads), WAIT_MS, { signal })
  finished.abort()
  return disk
}
