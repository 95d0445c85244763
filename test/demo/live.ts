import { copyFileSync, existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { loadOptionalPatches } from '@deepseek-ai/dsh-app-boot'

/** Keys are in the first two. Before DSH 0.2 the choice of model is in the third. */
const FILES = ['.credentials.yaml', '.env', 'settings.yaml']
const PATCH = 'cordis.patch.yml'
const PROFILES = ['web', 'desktop', 'headless']
const MODEL_ROWS = ['agent-default-model', 'llm-deepseek', 'llm-deepseek-account', 'llm-pi-ai']

/** The rows of a patch that say which model to use and how to reach it. The others are not for a temporary home. */
function modelRowsIn(folder) {
  const rows = loadOptionalPatches('dsh', join(folder, PATCH)) ?? []
  return rows.filter(row => MODEL_ROWS.includes(row.id) && row.config).map(({ id, config }) => ({ id, config }))
}

/**
 * The person's keys and choice of model, from their own DSH home, which is only read. From DSH 0.2 on each profile has
 * its own choice: `rows` holds that of the first profile that has made one, and then the home's, which overrides it.
 */
export function ownSettings() {
  const home = process.env.DSH_HOME || join(homedir(), '.dsh')
  const files = FILES.filter(name => existsSync(join(home, name)))
  const ofProfile = PROFILES.map(name => modelRowsIn(join(home, 'profiles', name))).find(found => found.length > 0)
  const rows = [...(ofProfile ?? []), ...modelRowsIn(home)]
  if (!process.env.DEEPSEEK_API_KEY && files.length === 0 && rows.length === 0) {
    throw new Error(`--live needs a key. Set DEEPSEEK_API_KEY, or set up DSH first: there are no settings in ${home}.`)
  }
  return { rows, copyTo: target => files.forEach(name => copyFileSync(join(home, name), join(target, name))) }
}
