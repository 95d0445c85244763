import type { Finding } from '../../core/state/problems.ts'
import { describeError } from '../../core/text/text.ts'
import type { Context, Session } from '../dsh.ts'
import { dialectOf } from '../log/dialect.ts'
import { checkOrder, Listeners } from './listeners.ts'
import { Rehearsal } from './rehearsal.ts'
import { checkService, USES } from './services.ts'

function attempt(name: string, check: () => void, feature?: string): Finding {
  try {
    check()
    return { name, feature }
  } catch (error) {
    return { name, feature, difference: describeError(error) }
  }
}

function rehearse(ctx: Context, live: Session): Finding[] {
  const { version } = live.header
  const dialect = dialectOf(version)
  if (!dialect) return [{ name: 'the log format', difference: `${version} is unknown` }]
  const findings: Finding[] = []
  for (const [name, stage] of Object.entries(new Rehearsal(live, dialect, ctx.tokenMeter).stages)) {
    findings.push(attempt(name, stage))
    if (findings.at(-1)!.difference) break
  }
  return findings
}

/** Proves the host before anything is written to it. It takes a few milliseconds, so every host gets it. */
export class SelfCheck {
  readonly listeners = new Listeners()
  private readonly ctx: Context
  private checked: readonly Finding[] | undefined

  constructor(ctx: Context) {
    this.ctx = ctx
  }

  get findings(): Finding[] {
    return [...(this.checked ?? []), ...this.listeners.findings]
  }

  /** The first difference that forbids writing, if there is one. */
  get blocker(): Finding | undefined {
    return this.findings.find(({ difference, feature }) => difference !== undefined && feature === undefined)
  }

  /** @param live - any session of the host's. Only its class and its log format are used. */
  run(live: Session): void {
    const { ctx } = this
    this.checked = [
      ...rehearse(ctx, live),
      attempt('the order of listeners', () => checkOrder(ctx)),
      ...USES.map(use => attempt(`service ${use.service}`, () => checkService(ctx, live, use), use.feature)),
    ]
  }

  runOnce(live: Session): void {
    if (!this.checked) this.run(live)
  }
}
