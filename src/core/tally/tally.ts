import { parseCommand, withSettings } from '../command.ts'
import type { Settings } from '../command.ts'
import type { Config } from '../config.ts'
import type { Rules } from '../gates.ts'
import type { Fact } from '../message.ts'
import { charge, EMPTY_BILL } from './bill.ts'
import type { Bill } from './bill.ts'
import { NO_RECOVERY, recover } from './recovery.ts'
import type { Recovery } from './recovery.ts'

/**
 * The figures and settings that follow from the log alone. It is small, plain JSON and never changed
 * in place, so that the host can keep it as a projection while the planner reads the very same thing.
 */
export interface Tally {
  readonly steps: number
  /** Goes up whenever something that the log does not show may have changed too. */
  readonly revision: number
  readonly settings: Settings
  /** A command that has begun, and takes effect if it succeeds. */
  readonly running: { readonly id: string, readonly settings: Settings } | null
  readonly bill: Bill
  readonly recovery: Recovery
}

export const EMPTY_TALLY: Tally = { steps: 0, revision: 0, settings: {}, running: null, bill: EMPTY_BILL, recovery: NO_RECOVERY }

/** The tally after `fact`: the same object if nothing changed. */
export function tallyFact(tally: Tally, fact: Fact, config: Config): Tally {
  switch (fact.type) {
    case 'command': {
      const command = parseCommand(fact.input)
      return command?.verb === 'set' ? { ...tally, running: { id: fact.id, settings: command.settings } } : tally
    }
    case 'command-done':
      if (tally.running?.id !== fact.id) return tally
      return { ...tally, running: null, revision: tally.revision + 1, settings: { ...tally.settings, ...fact.ok && tally.running.settings } }
    case 'turn-end':
      return { ...tally, revision: tally.revision + 1 }
    default: {
      const answered = Number(fact.type === 'append' && fact.message.kind === 'assistant')
      const steps = tally.steps + answered
      const bill = charge(tally.bill, fact, steps, config)
      const recovery = recover(tally.recovery, fact, steps, config)
      return bill === tally.bill && recovery === tally.recovery ? tally : { ...tally, steps, revision: tally.revision + answered, bill, recovery }
    }
  }
}

export function rulesOf(tally: Tally, config: Config): Rules {
  const { keepTurns, minChars, keepErrors, neverElide } = withSettings(config, tally.settings)
  const protectedTools = tally.recovery.tools.filter(entry => entry.protected).map(entry => entry.tool)
  return { keepTurns, minChars, keepErrors, neverElide, protectedTools, steps: tally.steps }
}
