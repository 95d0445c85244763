import type { Config } from './src/core/config/config.ts'
import { catalogOf } from './src/host/catalog.ts'
import type { Context } from './src/host/dsh.ts'
import { installHooks } from './src/host/loop/hooks.ts'
import { installMentions } from './src/host/loop/mentions.ts'
import { installPins } from './src/host/loop/pins.ts'
import { installRecall } from './src/host/loop/recall.ts'
import { Plugin } from './src/host/plugin.ts'
import { installSettings } from './src/host/settings.ts'
import { installCommand } from './src/host/tools/command.ts'
import { installTools } from './src/host/tools/tools.ts'
import { installEndpoint } from './src/host/web/endpoint.ts'
import { installProjection } from './src/host/web/projection.ts'
import { installScripts } from './src/host/web/scripts.ts'
import { installTotals } from './src/host/web/totals.ts'
import { installViews } from './src/host/web/views.ts'
import { installContinue } from './src/host/workspace/continue.ts'

export { LoaderConfig as Config } from './src/host/settings.ts'

export const name = 'context-steady'
export const inject = ['tools', 'llm', 'tokenMeter']

export function apply(ctx: Context, config: Config): void {
  const plugin = new Plugin(ctx, { ...config, catalog: catalogOf(ctx) }, apply)
  installSettings(plugin)
  installHooks(plugin)
  installMentions(plugin)
  installContinue(plugin)
  installRecall(plugin)
  installPins(plugin)
  installTools(plugin)
  installCommand(plugin)
  installProjection(plugin)
  installEndpoint(plugin)
  installViews(plugin)
  installTotals(plugin)
  installScripts(plugin)
}
