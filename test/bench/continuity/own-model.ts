import { Context } from '@deepseek-ai/cordis'
import { loadLayeredEnv } from '@deepseek-ai/dsh-app-boot'
import { ownSettings } from '../../demo/live.ts'
import { scratch } from '../../support/scratch.ts'

/** The packages through which DSH reaches a model, with the config of its base bundle. */
const PACKAGES = {
  llm: undefined,
  'settings-file': { watch: false },
  'credentials-local': { watch: false },
  'agent-default-model': { provider: 'deepseek-official', model: 'deepseek-v4-flash' },
  'llm-pi-ai': {},
  'llm-deepseek': {},
}

/** The person's default model, behind DSH's own adapters. From here on this process has a temporary DSH home. */
export async function openOwnModel() {
  const home = scratch()
  ownSettings().copyTo(home)
  Object.assign(process.env, { DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1' })
  loadLayeredEnv('bench', home)

  const ctx = new Context()
  for (const [name, config] of Object.entries(PACKAGES)) {
    const module = await import(`@deepseek-ai/dsh-${name}`)
    await ctx.plugin(module.default ?? module, config)
  }
  const selection = ctx.agentDefaultModel.currentSelection()
  const { context } = await ctx.llm.resolveModelInfo(selection.provider, selection.model)
  return {
    route: { provider: selection.provider, model: selection.model },
    window: context?.contextWindow,
    stream: options => ctx.llm.stream({ ...options, ...selection }),
    close: () => ctx.fiber.dispose(),
  }
}
