import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

export const HOW_TO_INSTALL = 'run "sudo apt-get install chromium", or set CHROMIUM to the path of a Chromium or Chrome'

function onPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return names.flatMap(name => folders.map(folder => join(folder, name))).find(path => existsSync(path))
}

export function findChromium() {
  return process.env.CHROMIUM || onPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable')
}

/** Installs Debian's Chromium if there is none and that needs no password. */
export function installChromium(env) {
  if (findChromium() || !onPath('apt-get')) return
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', '-n']
  const run = (...command) => {
    const [program, ...args] = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', ...command]
    return spawnSync(program, args, { env, stdio: 'ignore' }).status === 0
  }
  if (!run('true')) return
  console.error('· Installing Chromium for the browser tests (about a minute)')
  run('apt-get', 'update')
  run('apt-get', 'install', '-y', '--no-install-recommends', 'chromium', 'fonts-noto-color-emoji')
}
