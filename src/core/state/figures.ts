import type { Config } from '../config/config.ts'
import { parseCommand } from '../log/command.ts'
import type { Settings } from '../log/command.ts'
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
  /** By id, the commands that have begun. Each takes effect if it succeeds. */
  readonly running: Readonly<Record<string, Settings>>
  readonly saving: Saving
}

export function noFigures(logFormat: number): Figures {
  return { steps: 0, revision: 0, settings: {}, running: {}, saving: noSaving(logFormat) }
}

/** The figures after `fact`: the same object if nothing changed. */
export function figuresAfter(figures: Figures, fact: Fact, config: Config): Figures {
  switch (fact.type) {
    case 'command': {
      const command = parseCommand(fact.input)
      const settings = command.verb === 'set' ? command.settings : {}
      return { ...figures, running: { ...figures.running, [fact.id]: settings } }
    }
    case 'command-done': {
      const { [fact.id]: changed, ...running } = figures.running
      if (!changed) return figures
      const settings = fact.ok ? { ...figures.settings, ...changed } : figures.settings
      return { ...figures, running, settings, revision: figures.revision + 1 }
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
