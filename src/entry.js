// Node does not strip types under node_modules, where DSH installs plugins. This strips them for
// this package alone, while it loads. So the source uses erasable syntax only, and imports no .ts file lazily.
import { readFileSync } from 'node:fs'
import { registerHooks, stripTypeScriptTypes } from 'node:module'

const root = new URL('..', import.meta.url).href

function strip(source) {
  // Node's notice that this API is experimental would land in the user's terminal on every start.
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return stripTypeScriptTypes(source)
  } finally {
    process.emitWarning = emitWarning
  }
}

const hooks = registerHooks({
  load: (url, context, next) =>
    url.startsWith(root) && /^(?:index|src\/.+)\.ts$/.test(url.slice(root.length))
      ? { format: 'module', source: strip(readFileSync(new URL(url), 'utf8')), shortCircuit: true }
      : next(url, context),
})

export const { name, inject, Config, apply } = await import('../index.ts').finally(() => hooks.deregister())
