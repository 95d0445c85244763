/**
 * Checks the file excerpts in packets against what later reads of those files showed.
 * Usage: node --import ./test/support/dsh/current.js test/bench/excerpt-audit.ts <transcripts…>
 *
 * It shares no code with what makes the excerpts: it sees the text of each request, and the recorded calls.
 */
import { packetOf } from '../support/provider.ts'
import { replay } from '../support/replay.ts'
import { readTranscript } from './transcript.ts'

export interface Step {
  /** The packet in the request that this step answered. */
  readonly packet: string | undefined
  readonly calls: readonly { name: string; args: Record<string, unknown>; text: string; isError?: boolean }[]
}

export interface Audit {
  /** Reads that were compared with an excerpt, and the lines of excerpts that they bore out. */
  reads: number
  lines: number
  readonly disagreements: string[]
}

type Call = Step['calls'][number]

/** A shorter line, such as a closing bracket, may stand anywhere in a file, and so places nothing. */
const ANCHOR_CHARS = 25
/** Edits move a line by less than this. The same line further off is boilerplate in another place. */
const DRIFT_LINES = 100
/** Only a command that plainly rewrites files ends a comparison. After any other, a difference counts against us. */
const REWRITES =
  /\b(?:sed -i|mv|rm|cp|\w*fmt|format|git (?:checkout|stash|reset|merge|rebase|pull|restore))\b|--(?:fix|write)/

/** The gapless runs of lines in a packet, by path. */
function excerptsIn(packet: string): Map<string, string[][]> {
  const excerpts = new Map<string, string[][]>()
  for (const [, path, , text] of packet.matchAll(/^From (.+?) \[ref: .*\n(`{3,})\n([^]*?)\n\2$/gm)) {
    const runs = text.split('\n⋮\n').map(run => run.trim().split('\n'))
    excerpts.set(path, [...(excerpts.get(path) ?? []), ...runs])
  }
  return excerpts
}

function linesRead({ text }: Call): string[] {
  const rows = text.split(/\r?\n/)
  const numbered = rows.flatMap(row => /^ *\d+(?:→|\t|: )(.*)$/s.exec(row)?.[1] ?? [])
  return numbered.length > rows.length / 3 ? numbered : text.replace(/\n\n\[.*\]$/, '').split('\n')
}

/** Whether a line of `call` stands for one place in its file, going by the earlier reads of that file. */
function placesOneSpot(line: string, call: Call, earlier: readonly Call[]): boolean {
  const numbersIn = (read: Call): number[] =>
    linesRead(read).flatMap((each, at) => (each === line ? [Number(read.args.offset ?? 1) + at] : []))
  const [here] = numbersIn(call)
  return earlier
    .map(numbersIn)
    .every(before => before.length < 2 && before.every(at => Math.abs(at - here) < DRIFT_LINES))
}

/** How many lines of `run` a read bears out, or -1 if it contradicts them. A partial read may not reach them. */
function agreement(run: readonly string[], call: Call, earlier: readonly Call[]): number {
  const read = linesRead(call)
  const whole = call.args.offset === undefined && call.args.limit === undefined && !/Use offset=/.test(call.text)
  const text = read.join('\n')
  if (text.includes(run.join('\n'))) return run.length
  if (whole) return -1
  const isUnique = (line: string, lines: readonly string[]): boolean => lines.filter(each => each === line).length === 1
  const anchors = run
    .filter(line => line.trim().length >= ANCHOR_CHARS && isUnique(line, run) && isUnique(line, read))
    .filter(line => placesOneSpot(line, call, earlier))
  const overlaps = anchors.map(anchor => {
    const shift = read.indexOf(anchor) - run.indexOf(anchor)
    const pairs = run.flatMap((line, at) => (read[at + shift] === undefined ? [] : [[line, read[at + shift]]]))
    return { all: pairs.length, same: pairs.filter(([ours, theirs]) => ours.trim() === theirs.trim()).length }
  })
  const agreeing = overlaps.find(({ all, same }) => same === all)
  if (agreeing) return agreeing.all
  // Where most of the overlap differs, the read is of another place that has a line in common.
  return overlaps.some(({ all, same }) => same > all / 2) ? -1 : 0
}

export function auditSteps(steps: readonly Step[], audit: Audit = { reads: 0, lines: 0, disagreements: [] }): Audit {
  let excerpts = new Map<string, string[][]>()
  const reads = new Map<string, Call[]>()
  for (const [at, { packet, calls }] of steps.entries()) {
    if (packet !== steps[at - 1]?.packet) excerpts = excerptsIn(packet ?? '')
    for (const call of calls.filter(each => !each.isError)) {
      const { name, args } = call
      const path = String(args.file_path ?? args.path)
      if (REWRITES.test(String(args.command))) excerpts.clear()
      if (/^(?:edit|write)$/i.test(name)) excerpts.delete(path)
      if (!/^read$/i.test(name)) continue

      const earlier = reads.get(path) ?? []
      reads.set(path, [...earlier, call])
      const runs = excerpts.get(path) ?? []
      const results = runs.map(run => agreement(run, call, earlier))
      if (results.some(lines => lines !== 0)) audit.reads++
      for (const [index, lines] of results.entries()) {
        if (lines < 0) audit.disagreements.push(`step ${at + 1}, ${path}: ${runs[index].join('\n').slice(0, 200)}`)
        else audit.lines += lines
      }
    }
  }
  return audit
}

/** @param config - the plugin's. A low ceiling makes more folds, and so more to check. */
async function stepsOf(path: string, config: object): Promise<Step[]> {
  const { records, setup } = readTranscript(path)
  const { host, provider, turns } = await replay(records, { invariants: false, ...setup, route: 'flash', config })
  await host.stop()
  return turns
    .flatMap(turn => turn.steps)
    .map(({ calls, results }, at) => ({
      packet: packetOf(provider.main[at]),
      calls: calls.map(call => ({ name: call.name, args: JSON.parse(call.arguments), ...results.get(call.id) })),
    }))
}

if (import.meta.filename === process.argv[1]) {
  const config = JSON.parse(process.env.AUDIT_CONFIG ?? '{}')
  const audit = auditSteps([])
  for (const path of process.argv.slice(2)) auditSteps(await stepsOf(path, config), audit)
  console.log(`${audit.reads} reads compared, ${audit.lines} lines agree, ${audit.disagreements.length} disagreements`)
  for (const line of audit.disagreements) console.log(line)
  process.exitCode = audit.disagreements.length > 0 ? 1 : 0
}
