import { describe } from 'node:test'

const SUITES = [
  'fold',
  'digester',
  'stubs',
  'command',
  'saving',
  'models',
  'signed-thinking',
  'waiting',
  'hurts',
  'awkward',
  'imitation',
  'surroundings',
  'images',
  'credentials',
  'truth',
  'recall',
]

/** Runs the host's behaviour tests on the double of a newer log format. Call it before anything imports `host.ts`. */
export function behaviourOn(format) {
  process.env.LOG_FORMAT = format
  return describe(`format ${format}`, async () => {
    for (const suite of SUITES) await import(`../../host/${suite}.test.ts`)
  })
}
