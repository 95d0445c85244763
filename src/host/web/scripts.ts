/** Serves the client's typed files to the browser, which cannot run them with their types. */
import { globSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { readStripped } from '../../strip.js'
import type { Plugin } from '../plugin.ts'
import { installRoute, NotFound } from './routes.ts'

const SOURCE = new URL('../../', import.meta.url)
const SERVED = ['client/**/*.ts', 'report/phrases/*.ts']

export function installScripts(plugin: Plugin): void {
  /** A path is served only if it is in this list, so no request can name another file. */
  let served: ReadonlySet<string> | undefined
  const stripped = new Map<string, string>()
  installRoute(plugin, {
    name: 'src',
    kind: 'prefix',
    async answer({ rest }) {
      served ??= new Set(globSync(SERVED, { cwd: fileURLToPath(SOURCE) }).map(path => path.replaceAll('\\', '/')))
      if (!served.has(rest)) throw new NotFound('there is no such script')
      if (!stripped.has(rest)) stripped.set(rest, readStripped(new URL(rest, SOURCE)))
      return stripped.get(rest)!
    },
  })
}
