import type { Context, Services, Session } from '../dsh.ts'
import { fileServiceOf } from '../loop/files.ts'

interface Use {
  readonly service: keyof Services
  /** It must have each of these. `a|b` means either. */
  readonly members: readonly string[]
  /** What is lost without it. With none, nothing may be written. */
  readonly feature?: string
}

/** Every service that we use. */
export const USES: readonly Use[] = [
  { service: 'llm', members: ['stream'] },
  // Without our tools, the model could not get folded text back.
  { service: 'tools', members: ['register'] },
  // A request is traced to its conversation through this, to leave out thinking that a fold has made stale.
  { service: 'sessions', members: ['get'] },
  { service: 'llm', members: ['resolveModelInfo'], feature: "a new model's window, and images from expand" },
  { service: 'commands', members: ['register'], feature: 'the command' },
  { service: 'sessionProjections', members: ['register'], feature: 'the footer' },
  { service: 'webServer', members: ['register'], feature: 'the panel and the Context tab' },
  { service: 'connection', members: ['admit|requestRejection|trustedHosts'], feature: 'the panel and the Context tab' },
  {
    service: 'settings',
    members: ['describe', 'register|configure'],
    feature: "the settings page, and DSH's language",
  },
  { service: 'storageDomain', members: ['open'], feature: 'keeping new digests over a restart' },
  { service: 'sessionPersistence', members: ['open|inspect'], feature: 'reading closed conversations' },
  { service: 'sessionReferenceResolver', members: [], feature: 'mentions' },
  { service: 'fs', members: ['resolve', 'stat', 'readText'], feature: 'comparing excerpts with files' },
]

/** @throws if the host lacks the service, or a member of it. */
export function checkService(ctx: Context, live: Session, { service, members }: Use): void {
  const found = service === 'fs' ? fileServiceOf(ctx, live) : ctx.get(service)
  const given = found as Readonly<Record<string, unknown>> | undefined
  if (!given) throw new Error('it is not there')
  const lacking = members.filter(member => member.split('|').every(name => !given[name]))
  if (lacking.length > 0) throw new Error(`it has no ${lacking.join(', ').replaceAll('|', ' or ')}`)
}
