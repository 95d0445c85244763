import { routeKey } from '../core/log/message.ts'
import type { Route } from '../core/log/message.ts'
import type { Tariff } from '../core/policy/cost/prices.ts'
import type { Finding, Halt } from '../core/state/problems.ts'
import type { Phrases } from './phrases/catalog.ts'
import { describeBasis } from './prices.ts'
import { describeProblem } from './problems.ts'

export interface Diagnosis {
  /** The plugin's version, and DSH's. */
  readonly plugin: string | undefined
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

function describeWriting(t: Phrases, halt: Halt | undefined): string {
  if (!halt) return t.doctor.writing
  return t.doctor.notWriting(halt.kind === 'host-differs' ? t.doctor.checkFailed : describeProblem(t, halt))
}

/** A provider's own words may repeat any part of the request, so only the code is given. */
function codeOf(digestError: string): string {
  return /^[A-Z][A-Z_\d]+(?=:)/.exec(digestError)?.[0] ?? 'it failed'
}

function describeFinding({ doctor }: Phrases, { name, difference, feature }: Finding): string {
  const how = withoutQuotes(difference!)
  return `  ${feature === undefined ? doctor.failed(name, how) : doctor.without(name, how, feature)}`
}

function describeRoute(t: Phrases, { route, tariff: { basis, price, unpriced }, lifetimeMs }: Diagnosis): string[] {
  if (!route) return [t.doctor.route(undefined)]
  return [
    t.doctor.route(routeKey(route)),
    t.doctor.prices(price.hit, price.miss, price.output, unpriced !== undefined, describeBasis(t, basis).source),
    t.doctor.lifetime(t.common.duration(lifetimeMs)),
  ]
}

/** What `/context-steady doctor` prints. It holds no text of the conversation, so it can go into a bug report. */
export function describeDoctor(t: Phrases, diagnosis: Diagnosis): string {
  const { doctor } = t
  const { plugin = doctor.unknownVersion, host = doctor.unknownVersion, runtime, format } = diagnosis
  const { findings, halt, rewriters, error, digestError } = diagnosis
  const passed = findings.filter(finding => finding.difference === undefined).map(finding => finding.name)
  const errors = [error && withoutQuotes(error), digestError && `digests: ${codeOf(digestError)}`].filter(Boolean)
  return [
    doctor.versions(`dsh-context-steady ${plugin}`, host, format, runtime),
    describeWriting(t, halt),
    doctor.passed([...new Set(passed)].join(', ')),
    ...findings.filter(finding => finding.difference !== undefined).map(finding => describeFinding(t, finding)),
    ...describeRoute(t, diagnosis),
    doctor.rewriters(rewriters.join(', ')),
    doctor.lastError(errors.join('; ')),
    doctor.next,
  ].join('\n')
}
