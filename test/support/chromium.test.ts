import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { installChromium } from './chromium.js'
import { scratch } from './scratch.ts'

const options = { skip: process.platform === 'win32' && 'the fake programs are shell scripts' }

/** Runs the installer as user `uid`, on a PATH that holds nothing but fakes of `programs`. */
function install(t, uid, programs) {
  const folder = scratch()
  const log = join(folder, 'calls')
  writeFileSync(log, '')
  for (const name of programs) {
    const script = `#!/bin/sh\necho "DEBIAN_FRONTEND=$DEBIAN_FRONTEND ${name} $*" >> "$CALLS"\n`
    writeFileSync(join(folder, name), script, { mode: 0o755 })
  }
  const env = { PATH: folder, CALLS: log }
  const realEnv = process.env
  process.env = env
  t.after(() => {
    process.env = realEnv
  })
  t.mock.method(process, 'getuid', () => uid)
  const printed = t.mock.method(console, 'error', () => {})
  installChromium(env)
  return {
    ran: readFileSync(log, 'utf8').split('\n').filter(Boolean),
    said: printed.mock.calls.map(call => call.arguments[0]).join('\n'),
  }
}

test('root gets Chromium from apt-get, without sudo', options, t => {
  const { ran, said } = install(t, 0, ['apt-get', 'sudo'])
  assert.deepEqual(ran, [
    'DEBIAN_FRONTEND=noninteractive apt-get update',
    'DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium fonts-noto-color-emoji',
  ])
  assert.match(said, /Installing Chromium/)
})

for (const [who, uid, programs] of [
  ['a user who is not root', 1000, ['apt-get', 'sudo']],
  ['root without apt-get', 0, ['sudo']],
]) {
  test(`${who} is told what to install, and nothing is run`, options, t => {
    const { ran, said } = install(t, uid, programs)
    assert.deepEqual(ran, [])
    assert.match(said, /apt-get install chromium.*set CHROMIUM/)
  })
}

test('where there is a Chromium, nothing is run or said', options, t => {
  assert.deepEqual(install(t, 0, ['apt-get', 'sudo', 'chromium']), { ran: [], said: '' })
})
