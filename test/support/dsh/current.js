// The DSH under test. Loaded with `--import`, it gives that release's packages to whatever imports `@deepseek-ai/*`.
import { registerHooks } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { MAIN, releaseOf } from './releases.js'

export const DSH = releaseOf(process.env.DSH_HOST || MAIN)

const packages = pathToFileURL(join(DSH.folder, 'node_modules/')).href
const cli = `${packages}@deepseek-ai/dsh/package.json`

function resolve(specifier, context, next) {
  if (!specifier.startsWith('@deepseek-ai/')) return next(specifier, context)
  const parentURL = context.parentURL?.startsWith(packages) ? context.parentURL : cli
  const found = next(specifier, { ...context, parentURL })
  // The folder is inside the checkout, so Node would go on to the packages of the release that npm has installed.
  if (!found.url.startsWith(packages)) throw new Error(`DSH ${DSH.name} has no ${specifier}`)
  return found
}

if (DSH.wheel) registerHooks({ resolve })
