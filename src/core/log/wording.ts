/**
 * All that we read from the wording of DSH's tools and messages, where it logs nothing structured to go by.
 * `test/versions/facts.test.ts` has each real host produce these texts.
 */
import { z } from 'zod'
import { anyOf, parseJson } from '../text/text.ts'

/** What is looked at of a result's start, and of its end, which may hold a long path. */
const OPENING_CHARS = 200
const ENDING_CHARS = 2000

/** How DSH's shells, persistent or not, and its background jobs mark a failure. Codes can be negative on Windows. */
const FAILURE_MARKER = anyOf(
  /exit code: -?[1-9]\d*/,
  /status: (?:failed|\w+, exit code: -?[1-9]).*/,
  /(?:Command finished with exit|shell exited:) code -?[1-9]\d*/,
  /(?:shell )?killed by signal: \w+/,
  /timed out after \d+ms|Command timed out or OOM/,
).source
/** DSH adds these after the marker: a persistent shell has died, or the output was too long to show whole. */
const LATER_NOTICES = /(?:\s+The persistent \w+ shell was reset.*)?(?:\s+\(.* Full formatted result stored at: .*\))?/
const EXIT_STATUS = new RegExp(`\\[(?:${FAILURE_MARKER})\\]${LATER_NOTICES.source}\\s*$`)

/** DSH's shell reports a failed command in its text, not as an error. */
export const exitedBadly = (output: string): boolean => EXIT_STATUS.test(output.slice(-ENDING_CHARS))

export const patchStopped = (output: string): boolean => output.startsWith('Patch stopped after')

export const fetchFailed = (output: string): boolean => /^Fetched \S+ \(HTTP [45]/.test(output)

/** A review that the user has dismissed is no error, so only these words tell. */
export const planApproved = (output: string): boolean => /^(?:Plan|User has) approved\b/.test(output)

/** What the user typed as they sent a plan back. */
export const planFeedback = (error: string): string | undefined => /their feedback: (.+)/s.exec(error)?.[1]

const REFUSED = anyOf(
  /^(?:error: )?(?:the )?user (?:has )?(?:rejected|denied|declined|refused|does ?n[o']t want)/,
  /^(?:error: )?用户(?:已)?拒绝/,
)

/** Whether the person would not allow a call. A command's own output is no error, so it cannot pose as this. */
export function isRefusal(output: string, isError: boolean): boolean {
  return isError && REFUSED.test(output.slice(0, OPENING_CHARS))
}

/** What the person gave as their reason, in the error of a call that they refused. */
export function refusalReason(error: string): string | undefined {
  const match = /(?:said|reason|feedback|because|原因)[:：]?\s+(\S.*)|["”]\s*[:：—-]\s+(\S.*)/is.exec(
    error.slice(0, ENDING_CHARS),
  )
  return match?.[1] ?? match?.[2]
}

/** The objective in the message that opens a goal's round. */
export function objectiveOf(round: string): string | undefined {
  return z.string().safeParse(parseJson(/^Objective: (".*")$/m.exec(round)?.[1] ?? '')).data
}

/** The name in the tag that opens the message of an invoked skill. */
export function invokedSkill(message: string): string | undefined {
  return /name="([^"\n]+)"/.exec(message.slice(0, OPENING_CHARS))?.[1]
}

const idIn = (pattern: RegExp, text: string): string | undefined => pattern.exec(text.slice(0, OPENING_CHARS))?.[1]

export const startedSubagent = (output: string): string | undefined => idIn(/^started subagent (\S+)\s*$/, output)

/** The agent that a message has gone to, which sets it to work again if it is a subagent. */
export function messagedAgent(output: string): string | undefined {
  return idIn(/^message (?:queued .* subagent|delivered to agent) (\S+)\s*$/, output)
}

/** From 0.2 on DSH logs each job's start and end. These three are for the hosts before. */
export function startedJob(output: string): string | undefined {
  return idIn(/^started background (?:subagent )?job (\S+)\s*$/, output)
}

export const noticedJob = (notice: string): string | undefined => idIn(/^background job (\S+) /, notice)

/** The jobs that the output of a `job_` tool shows to have ended. `asked` is the one that the call named. */
export function endedJobs(output: string, asked: string | undefined): string[] {
  const listed = output.matchAll(/^([\w.:-]{1,80}) \[[\w-]+\] (?!running|stopping)\w+ — /gm)
  if (asked === undefined) return [...listed].map(match => match[1]!)
  const status = /\[status: (?!running|stopping)\w+.*\]\s*$|^requested cancellation of job/
  return status.test(output.slice(-ENDING_CHARS)) ? [asked] : []
}

const Reminder = z.object({ schedule_id: z.string(), occurrence_at: z.string(), reminder_prompt: z.string() })

/** The reminders in a message that a schedule has sent. It holds one, a field to a line, or a list of them. */
export function remindersIn(message: string): z.output<typeof Reminder>[] {
  const lines = [...message.matchAll(/^(\w+?)(_json)?: (.*)$/gm)]
  const fields = Object.fromEntries(lines.map(([, name, isJson, text]) => [name, isJson ? parseJson(text!) : text]))
  return z.array(Reminder).safeParse(fields.reminders ?? [fields]).data ?? []
}

/** The number that a read tool puts before a line. */
export const LINE_NUMBER = /^ *(\d+)(?:→|\t|: | {2}|:$)/gm

/** The first and last line that the output of a read shows, if it numbers them. */
export function linesShown(output: string): [first: number, last: number][] {
  const numbersIn = (text: string): number[] => [...text.matchAll(LINE_NUMBER)].map(match => Number(match[1]))
  // The tool cuts each line short, so the last whole one starts within this much of the end.
  const ending = output.length > 4 * ENDING_CHARS ? output.slice(-4 * ENDING_CHARS).replace(/^.*/, '') : output
  const [first, last] = [numbersIn(output.slice(0, ENDING_CHARS))[0], numbersIn(ending).at(-1)]
  return first !== undefined && last !== undefined && first <= last ? [[first, last]] : []
}
