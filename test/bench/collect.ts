import { globSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { unzipSync } from 'fflate'
import { EmptyConversation, readTranscript } from './transcript.ts'

/** How DSH names a log in a conversation's folder. Formats after the first carry their number. */
const LOG_NAME = /^session(?:\.v(\d+))?\.jsonl(?:\.zstd)?$/
const TRANSCRIPT_NAME = /\.jsonl(?:\.zstd?)?$/i
const EXPORT_NAME = /^dsh-session-.*\.zip$/

/** DSH's logs count at any depth. Other files count only at the top: a folder below may be another set. */
function isWanted(relativePath) {
  const name = basename(relativePath)
  if (LOG_NAME.test(name)) return true
  return name === relativePath && (TRANSCRIPT_NAME.test(name) || EXPORT_NAME.test(name))
}

function filesAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats) throw new Error(`${path}: there is no such file or folder`)
  if (!stats.isDirectory()) return [path]
  const found = globSync(['*', '**/session*.jsonl*'], { cwd: path }).filter(isWanted)
  if (found.length === 0) {
    throw new Error(`${path}: the folder holds no DSH log and no transcript. DSH keeps its logs in ~/.dsh/sessions`)
  }
  return found.sort().map(file => join(path, file))
}

/** The web UI's export holds a conversation's log, the logs of its subagents and forks, and its images. */
function filesInZip(path) {
  let entries
  try {
    entries = Object.entries(unzipSync(readFileSync(path), { filter: ({ name }) => isWanted(name) }))
  } catch (error) {
    throw new Error(`${path}: the zip is damaged or cut off: ${error.message}`)
  }
  if (entries.length === 0) throw new Error(`${path}: the zip holds no DSH log`)
  return entries.map(([name, bytes]) => ({ path: join(path, name), bytes }))
}

/** A newer DSH migrates a log to a new file beside it, and leaves the old one frozen. */
function withoutMigrated(files, skipped) {
  const formatOf = path => Number(LOG_NAME.exec(basename(path))[1] ?? 0)
  const logs = files.map(file => file.path).filter(path => LOG_NAME.test(basename(path)))
  const migrated = [...Map.groupBy(logs, dirname).values()].flatMap(siblings => {
    const newest = Math.max(...siblings.map(formatOf))
    return siblings.filter(path => formatOf(path) < newest)
  })
  skipped.repeated.push(...migrated)
  return files.filter(file => !migrated.includes(file.path))
}

/** One conversation can come twice, say from the store and from an export. The copy that goes furthest counts. */
function withoutCopies(transcripts, skipped) {
  const identity = ({ id, path }) => id ?? path
  return [...Map.groupBy(transcripts, identity).values()].map(copies => {
    const [longest, ...others] = copies.toSorted((a, b) => b.records.length - a.records.length)
    skipped.repeated.push(...others.map(copy => copy.path))
    return longest
  })
}

/**
 * Every conversation in the given files, folders and zips, once each. One bad file does not stop the rest:
 * `skipped` has the paths of the `repeated` logs, and a message for each `empty` or `unusable` one.
 * @throws if a path does not exist, or if nothing is left to replay.
 */
export function collect(paths) {
  const skipped = { empty: [], repeated: [], unusable: [] }
  const orSkip = read => {
    try {
      return read()
    } catch (error) {
      const reasons = error instanceof EmptyConversation ? skipped.empty : skipped.unusable
      if (!reasons.includes(error.message)) reasons.push(error.message)
      return []
    }
  }

  const files = paths.flatMap(filesAt).flatMap(path => {
    return /\.zip$/i.test(path) ? orSkip(() => filesInZip(path)) : { path }
  })
  const read = withoutMigrated(files, skipped).flatMap(({ path, bytes }) =>
    orSkip(() => ({ path, ...readTranscript(path, bytes) })),
  )
  if (read.length === 0) throw new Error([...skipped.unusable, ...skipped.empty].join('\n'))
  return { transcripts: withoutCopies(read, skipped), skipped }
}
