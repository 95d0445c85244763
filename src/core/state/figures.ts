import type { Config } from '../config/config.ts'
import { parseCommand } from '../log/command.ts'
import type { Command, Mistake, Settings } from '../log/command.ts'
import type { Fact } from '../log/message.ts'
import { noSaving, savingAfter } from '../policy/cost/saving.ts'
import type { Saving } from '../policy/cost/saving.ts'

/**
 * The figures and settings that follow from the log alone. It is small, plain JSON and never changed
 * in place, so that the host can keep it as a projection while the planner reads the very same thing.
 */
export interface Figures {
  readonly steps: number
  /** Goes up whenever something that these figures do not show may have changed too. */
  readonly revision: number
  readonly settings: Settings
  /** By id, the input of each command that has begun. It takes effect if it succeeds. */
  readonly running: Readonly<Record<string, string>>
  readonly saving: Saving
}

export function noFigures(logFormat: number): Figures {
  return { steps: 0, revision: 0, settings: {}, running: {}, saving: noSaving(logFormat) }
}

/** The command of ours that `fact` says has succeeded, if it does. */
export function commandDone({ running }: Figures, fact: Fact): Command | Mistake | undefined {
  return fact.type === 'command-done' && fact.ok && fact.id in running ? parseCommand(running[fact.id]!) : undefined
}

/** The figures after `fact`: the same object if nothing changed. */
export function figuresAfter(figures: Figures, fact: Fact, config: Config): Figures {
  switch (fact.type) {
    case 'command':
      return { ...figures, running: { ...figures.running, [fact.id]: fact.input } }
    case 'command-done': {
      const { [fact.id]: _ended, ...running } = figures.running
      const command = commandDone(figures, fact)
      const settings = command?.verb === 'set' ? { ...figures.settings, ...command.settings } : figures.settings
      return fact.id in figures.running ? { ...figures, running, settings, revision: figures.revision + 1 } : figures
    }
    case 'turn-start':
    case 'turn-end':
      return { ...figures, revision: figures.revision + 1 }
    default: {
      const answered = Number(fact.type === 'append' && fact.message.kind === 'assistant')
      const steps = figures.steps + answered
      const moved = answered || Number(fact.type === 'replace')
      const saving = savingAfter(figures.saving, fact, steps, config)
      return saving === figures.saving ? figures : { ...figures, steps, revision: figures.revision + moved, saving }
    }
  }
}
