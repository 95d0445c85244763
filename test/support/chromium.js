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

/** Installs Debian's Chromium if there is none and we are root. Anyone else is told what to install. */
export function installChromium(env) {
  if (findChromium()) return
  if (process.getuid?.() !== 0 || !onPath('apt-get')) {
    console.error(`· The browser tests need Chromium: ${HOW_TO_INSTALL}`)
    return
  }
  const options = { env: { ...env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: 'ignore' }
  console.error('· Installing Chromium for the browser tests (about a minute)')
  spawnSync('apt-get', ['update'], options)
  spawnSync('apt-get', ['install', '-y', '--no-install-recommends', 'chromium', 'fonts-noto-color-emoji'], options)
}
