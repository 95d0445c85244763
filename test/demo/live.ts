import { copyFileSync, existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

/**
 * The files of the person's own DSH home that hold their keys and their choice of model. They are copied, never
 * written.
 */
export function ownSettings() {
  const home = process.env.DSH_HOME || join(homedir(), '.dsh')
  const files = ['.credentials.yaml', '.env', 'settings.yaml'].filter(name => existsSync(join(home, name)))
  if (!process.env.DEEPSEEK_API_KEY && files.length === 0) {
    throw new Error(`--live needs a key. Set DEEPSEEK_API_KEY, or set up DSH first: there are no settings in ${home}.`)
  }
  return { copyTo: target => files.forEach(name => copyFileSync(join(home, name), join(target, name))) }
}
