import { readFileSync, realpathSync } from 'node:fs'
import { findPackageJSON } from 'node:module'
import { z } from 'zod'
import { tariffOf } from '../../core/policy/cost/prices.ts'
import type { Finding } from '../../core/state/problems.ts'
import { describeDoctor } from '../../report/doctor.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Conversation } from '../conversation.ts'
import type { Session } from '../dsh.ts'
import { haltOf } from '../health.ts'
import { loadedPlugins } from '../older-plugins.ts'
import type { Plugin } from '../plugin.ts'

const Manifest = z.object({ name: z.string(), version: z.string() })
/** Nothing declares that a plugin rewrites history, so its name has to tell. */
const MAY_REWRITE = /compact|compress|prun|summar|condens|context-(?:diet|steady|fold|manag)/i

/** The manifest of the package that holds `file`, if it can be read. */
function manifestOf(file: string | undefined): z.output<typeof Manifest> | undefined {
  try {
    return Manifest.parse(JSON.parse(readFileSync(findPackageJSON('.', realpathSync(file!))!, 'utf8')))
  } catch {
    return undefined
  }
}

/** Checks the host afresh, and reports. */
export function doctor(plugin: Plugin, conversation: Conversation, session: Session, t: Phrases): string {
  const { check, ctx } = plugin
  const { history, config, header } = conversation
  check.run(session)
  const program = manifestOf(process.argv[1])
  const loaded = loadedPlugins(ctx, plugin.identity).filter(name => MAY_REWRITE.test(name))
  const refusals = [...plugin.refused].map(([name, { why }]): Finding => {
    return { name: `registering ${name}`, difference: why, feature: name.endsWith('_expand') ? undefined : name }
  })
  return describeDoctor(t, {
    plugin: manifestOf(import.meta.filename)?.version,
    host: program?.name.startsWith('@deepseek-ai/') ? program.version : undefined,
    runtime: `Node ${process.versions.node} on ${process.platform}`,
    format: header.version,
    findings: [...check.findings, ...refusals],
    halt: haltOf(plugin, conversation),
    route: history.route,
    tariff: tariffOf(history.route, config, Date.now()),
    lifetimeMs: conversation.lifetimeMs,
    rewriters: [...new Set([...loaded, ...history.summaries.map(node => node.source)])],
    error: conversation.error ?? plugin.conversations.sidecar.error,
    digestError: conversation.digestError,
  })
}
