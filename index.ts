import type { Config } from './src/core/config.ts'
import { installCommand } from './src/host/command.ts'
import type { Context } from './src/host/dsh.ts'
import { installHooks } from './src/host/hooks.ts'
import { Plugin } from './src/host/plugin.ts'
import { installProjection } from './src/host/projection.ts'
import { installRoute } from './src/host/route.ts'
import { installTools } from './src/host/tools.ts'

export { Config } from './src/core/config.ts'

export const name = 'context-steady'
export const inject = ['tools', 'llm', 'tokenMeter']

export function apply(ctx: Context, config: Config): void {
  const plugin = new Plugin(ctx, config, apply)
  installHooks(plugin)
  installTools(plugin)
  installCommand(plugin)
  installProjection(plugin)
  installRoute(plugin)
}
