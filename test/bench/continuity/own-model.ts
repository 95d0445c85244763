import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { Context } from '@deepseek-ai/cordis'
import { loadLayeredEnv } from '@deepseek-ai/dsh-app-boot'
import { ownSettings } from '../../demo/live.ts'
import { DSH } from '../../support/dsh/current.js'
import { scratch } from '../../support/scratch.ts'

/** The rows through which DSH reaches a model, with the config of its base bundle. */
const ROWS = {
  llm: undefined,
  'credentials-local': { watch: false },
  'agent-default-model': {
    provider: 'deepseek-official',
    model: DSH.format > 0 ? 'deepseek-flash' : 'deepseek-v4-flash',
  },
  'llm-pi-ai': {},
  'llm-deepseek': {},
}

const packageOf = id => `@deepseek-ai/dsh-${id === 'llm-deepseek' && DSH.format >= 4 ? 'llm-deepseek-api-key' : id}`

/** The sections of the settings file of a DSH before 0.2. Each is named as its row. */
function olderSettingsIn(home) {
  const path = join(home, 'settings.yaml')
  if (!existsSync(path)) return {}
  const yaml = createRequire(import.meta.resolve('@deepseek-ai/dsh-app-boot'))('js-yaml')
  return yaml.load(readFileSync(path, 'utf8')) ?? {}
}

/** The person's default model, behind DSH's own adapters. From here on this process has a temporary DSH home. */
export async function openOwnModel() {
  const home = scratch()
  const { rows, copyTo } = ownSettings()
  copyTo(home)
  Object.assign(process.env, { DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1' })
  loadLayeredEnv('bench', home)

  const ctx = new Context()
  const own = { ...Object.fromEntries(rows.map(({ id, config }) => [id, config])), ...olderSettingsIn(home) }
  for (const [id, config] of Object.entries(ROWS)) {
    const module = await import(packageOf(id))
    await ctx.plugin(module.default ?? module, config && { ...config, ...own[id] })
  }
  const selection = ctx.agentDefaultModel.currentSelection()
  if (!ctx.llm.listProviders().some(({ id }) => id === selection.provider)) {
    await ctx.fiber.dispose()
    throw new Error(`--live needs a model that takes an API key, and your default is on "${selection.provider}".`)
  }
  const { context } = await ctx.llm.resolveModelInfo(selection.provider, selection.model)
  return {
    route: { provider: selection.provider, model: selection.model },
    window: context?.contextWindow,
    stream: options => ctx.llm.stream({ ...options, ...selection }),
    close: () => ctx.fiber.dispose(),
  }
}
