// Node does not strip types under node_modules, where DSH installs plugins. This strips them for
// this package alone, while it loads. So the source uses erasable syntax only, and imports no .ts file lazily.
import { registerHooks } from 'node:module'
import { readStripped } from './strip.js'

const root = new URL('..', import.meta.url).href

const hooks = registerHooks({
  load: (url, context, next) =>
    url.startsWith(root) && /^(?:index|src\/.+)\.ts$/.test(url.slice(root.length))
      ? { format: 'module', source: readStripped(new URL(url)), shortCircuit: true }
      : next(url, context),
})

export const { name, inject, Config, apply } = await import('../index.ts').finally(() => hooks.deregister())
