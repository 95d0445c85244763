import { describe } from 'node:test'

const SUITES = [
  'fold',
  'digester',
  'stubs',
  'command',
  'now',
  'pins',
  'views',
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

/**
 * Runs the host's behaviour tests on the double of a newer log format. Call it before anything imports `host.ts`.
 * @param release - the DSH to play, if not the format's usual one.
 */
export function behaviourOn(format, release?: string, suites: readonly string[] = SUITES) {
  if (release) process.env.HOST_RELEASE = release
  process.env.LOG_FORMAT = format
  return describe(release ? `DSH ${release}` : `format ${format}`, async () => {
    for (const suite of suites) await import(`../../host/${suite}.test.ts`)
  })
}
