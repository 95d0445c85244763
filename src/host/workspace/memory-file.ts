import { Refusal } from '../../core/log/refusal.ts'
import { describeError } from '../../core/text/text.ts'
import type { Context, Failure, SessionHeader } from '../dsh.ts'
import { fileServiceOf } from '../loop/files.ts'

/** The file that DSH gives to every conversation and subagent in a workspace. It is reached only through the host. */

const MEMORY_FILE = 'AGENTS.local.md'
const MAX_BYTES = 1_000_000
/** Another conversation or an editor may write between our read and our write. Each time, one of us gets through. */
const TRIES = 30
const CHANGED_MEANWHILE = ['FS_STALE_VERSION', 'FS_NOT_OBSERVED']
/** The host's own reading would drop a byte order mark. */
const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

function refusalFor(error: unknown): Refusal {
  const { code } = error as { readonly code?: string }
  if (error instanceof Refusal) return error
  if (code === 'FS_SANDBOX_DENIED') return new Refusal({ kind: 'memory-sandboxed' })
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return new Refusal({ kind: 'memory-not-utf8' })
  return new Refusal({ kind: 'memory-failed', message: describeError(error) })
}

/**
 * Reads the file, and writes what `change` makes of it.
 * @returns the text that it held before, which is empty if there was no file.
 * @throws a `Refusal` that says why not. The file is then as it was.
 */
export async function useMemoryFile(
  ctx: Context,
  header: SessionHeader,
  signal: AbortSignal,
  change?: (text: string) => string,
): Promise<string> {
  const [fs, { cwd }] = [fileServiceOf(ctx, header), header]
  if (!fs || cwd === undefined) throw new Refusal({ kind: 'no-workspace' })
  for (let tries = 1; ; tries++) {
    try {
      const target = await fs.resolve(MEMORY_FILE, { cwd, signal })
      const info = await fs.stat(target, signal)
      const text = info ? UTF8.decode(await fs.readBytes(target, signal, MAX_BYTES)) : ''
      if (text.includes('\0')) throw new Refusal({ kind: 'memory-not-utf8' })
      if (!change) return text
      const expected = info
        ? ({ kind: 'replaceIfVersion', version: info.version } as const)
        : ({ kind: 'createIfAbsent' } as const)
      const policy = ctx.get('sandboxPolicy')?.resolve({ session: ctx.get('sessions')!.get(header.id)! })
      await fs.writeText(target, change(text), expected, signal, policy)
      return text
    } catch (error) {
      if (tries === TRIES || !CHANGED_MEANWHILE.includes((error as Failure).code)) throw refusalFor(error)
    }
  }
}
