import { routeKey } from '../core/conversation/message.ts'
import type { Route } from '../core/conversation/message.ts'
import type { Finding, Halt } from '../core/conversation/problems.ts'
import type { Tariff } from '../core/cost/prices.ts'
import { describeProblem } from './problems.ts'
import { duration } from './units.ts'

export interface Diagnosis {
  readonly plugin: string
  /** DSH's version. */
  readonly host: string | undefined
  readonly runtime: string
  readonly format: number
  readonly findings: readonly Finding[]
  readonly halt: Halt | undefined
  readonly route: Route | undefined
  readonly tariff: Tariff
  readonly lifetimeMs: number
  readonly rewriters: readonly string[]
  readonly error: string | undefined
  readonly digestError: string | undefined
}

/** An error may go on to quote the conversation or name a file, so it ends before its first quote or path. */
function withoutQuotes(error: string): string {
  return error.replace(/(?:(?<!\w)["'`“‘]|(?<!\S)\S*[\\/]).*/s, '…')
}

function describeHalt(halt: Halt): string {
  return halt.kind === 'host-differs' ? 'the self-check failed' : describeProblem(halt)
}

/** A provider's own words may repeat any part of the request, so only the code is given. */
function codeOf(digestError: string): string {
  return /^[A-Z][A-Z_\d]+(?=:)/.exec(digestError)?.[0] ?? 'it failed'
}

function describeFinding({ name, difference, feature }: Finding): string {
  const consequence = feature === undefined ? 'Nothing is written.' : `This costs only ${feature}.`
  return `  ${feature === undefined ? 'FAILED' : 'Without'} ${name}: ${withoutQuotes(difference!)}. ${consequence}`
}

function describePrices({ route, tariff: { source, price, unpriced }, lifetimeMs }: Diagnosis): string[] {
  if (!route) return ['Route: none yet']
  const amounts = `hit ${price.hit}, miss ${price.miss}, output ${price.output} dollars a million tokens`
  const prices = `Prices: ${amounts}${unpriced ? ', for planning only' : ''}. Source: ${source}`
  return [`Route: ${routeKey(route)}`, prices, `Cache lifetime: ${duration(lifetimeMs)}`]
}

/** What `/context-diet doctor` prints. It holds no text of the conversation, so it can go into a bug report. */
export function describeDoctor(diagnosis: Diagnosis): string {
  const { plugin, host, runtime, format, findings, halt, rewriters, error, digestError } = diagnosis
  const passed = findings.filter(finding => finding.difference === undefined).map(finding => finding.name)
  const errors = [error && withoutQuotes(error), digestError && `digests: ${codeOf(digestError)}`].filter(Boolean)
  return [
    `${plugin}; DSH ${host ?? '(version unknown)'}, log format ${format}; ${runtime}`,
    `Writing: ${halt ? `off, because ${describeHalt(halt)}` : 'on'}`,
    `Self-check passed: ${[...new Set(passed)].join(', ') || 'nothing'}`,
    ...findings.filter(finding => finding.difference !== undefined).map(describeFinding),
    ...describePrices(diagnosis),
    `Others that may rewrite history: ${rewriters.join(', ') || 'none seen'}`,
    `Last error: ${errors.join('; ') || 'none'}`,
  ].join('\n')
}
