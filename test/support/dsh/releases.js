// The DSH releases that we run on. Plain JavaScript, since the launcher reads it on whatever Node is installed.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url))

export const MAIN = '0.2.1'
/** The newest release that installs whole from npm, and so the one that every platform can have. */
export const FROM_NPM = '0.1.0'

/** A `wheel` is the makers' build for Linux on x64, which they publish on PyPI. */
const RELEASES = {
  '0.2.1': {
    format: 4,
    wheel: { version: '0.2.1rc2', sha256: '0a0a4eb85a22cd9339972e6a5ced77a27ec791353a5b220e3e10b8cdbbdeca39' },
  },
  '0.1.5': {
    format: 3,
    wheel: { version: '0.1.5rc1', sha256: 'ad877237382baff4628969a9ebdbfe38486d971b7987c032d0e29775759b5229' },
  },
  '0.1.0': { format: 0 },
}

export const NAMES = Object.keys(RELEASES)

/** A release, with the `folder` that holds its `node_modules`, and the makers' `executable` if it has one. */
export function releaseOf(name) {
  if (!NAMES.includes(name)) throw new Error(`DSH_HOST is "${name}", and must be one of ${NAMES.join(', ')}.`)
  const release = RELEASES[name]
  if (!release.wheel) return { ...release, name, folder: ROOT }
  const home = join(ROOT, '.tools', `dsh-${release.wheel.version}`)
  const executable = join(home, 'wheel/deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-linux-x64')
  return { ...release, name, home, executable, folder: join(home, 'unpacked') }
}
