// Sets up a fresh clone and runs one task. It is plain JavaScript because it starts on whatever Node is installed.
import { spawn, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { installChromium } from './chromium.js'
import { fetchRelease } from './dsh/fetch.js'
import { FROM_NPM, MAIN, NAMES, releaseOf, ROOT as root } from './dsh/releases.js'
import { nodeIn, npmCommand, withPath } from './platform.js'

/** The tests that a host's version can touch. These run on every release, and the others on the main one. */
const ON_EVERY_HOST = ['test/versions/**/*.test.ts']

/** The browser's views and actions also run on the oldest release. */
const ON_OLDEST_HOST = ['tab', 'looks', 'settings'].map(name => `test/e2e/${name}.test.ts`)

const [task, ...args] = process.argv.slice(2)

function fail(message) {
  console.error(message)
  process.exit(1)
}

function step(title, command, commandArgs, env) {
  console.error(`· ${title}`)
  const { status } = spawnSync(command, commandArgs, { cwd: root, env, stdio: ['ignore', 2, 2] })
  if (status !== 0) fail(`That failed: ${command} ${commandArgs.join(' ')}`)
}

function findNode() {
  const [major, minor] = process.versions.node.split('.').map(Number)
  if (major >= 24 || (major === 22 && minor >= 19)) return process.execPath
  const prefix = join(root, '.tools', 'node')
  const node = nodeIn(prefix)
  if (spawnSync(node, ['--version']).status === 0) return node
  if (spawnSync('micromamba', ['--version']).status !== 0) {
    fail(
      `DSH does not run on Node ${process.versions.node}. ` +
        'Install Node 24 (or 22.19 and up in 22.x) from nodejs.org, then run this again.',
    )
  }
  step('Getting Node 24 from conda-forge into .tools/', 'micromamba', [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    'nodejs=24',
  ])
  return node
}

function installPackages(env) {
  const stamp = join(root, 'node_modules', '.installed')
  const wanted = createHash('sha256')
    .update(readFileSync(join(root, 'package-lock.json')))
    .digest('hex')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return
  step(
    'Installing DSH and the test tools (about a minute)',
    ...npmCommand(['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']),
    env,
  )
  writeFileSync(stamp, wanted)
}

const node = findNode()
const env = withPath(process.env, [dirname(node), join(root, 'node_modules', '.bin')])
installPackages(env)

/** Whether this release can be run. CI and a person who names one get an error in place of another release. */
function have(name) {
  try {
    fetchRelease(releaseOf(name), env)
    return true
  } catch (error) {
    const problem = `DSH ${name} cannot be had here: ${error.message}`
    if (process.env.CI || process.env.DSH_HOST) fail(problem)
    console.error(
      `· ${problem}. ${name === MAIN ? `DSH ${FROM_NPM} is used in its place.` : 'Its tests are left out.'}`,
    )
    return false
  }
}

function mainHost() {
  const wanted = process.env.DSH_HOST || MAIN
  return have(wanted) ? wanted : FROM_NPM
}

const onHost = (host, ...nodeArgs) => ({ host, nodeArgs: ['--import', './test/support/dsh/current.js', ...nodeArgs] })
const testsOn = (host, files) =>
  onHost(host, '--test', '--test-concurrency=2', '--test-timeout=300000', '--test-reporter=spec', ...files)
const tool = (...nodeArgs) => ({ nodeArgs })

const tasks = {
  start: () => [onHost(mainHost(), 'test/demo/start.ts', ...args)],
  test() {
    installChromium(env)
    const main = mainHost()
    if (args.length > 0) return [testsOn(main, args)]
    const others = process.env.DSH_HOST ? [] : NAMES.filter(name => name !== main && name !== MAIN && have(name))
    const filesFor = name => [...ON_EVERY_HOST, ...(name === FROM_NPM ? ON_OLDEST_HOST : [])]
    return [...others.map(name => testsOn(name, filesFor(name))), testsOn(main, ['test/**/*.test.ts'])]
  },
  bench: () => [onHost(mainHost(), '--expose-gc', 'test/bench/main.ts', ...args)],
  simulate: () => [onHost(mainHost(), 'test/simulation/main.ts', ...args)],
  format: () => [tool('node_modules/oxfmt/bin/oxfmt', ...args)],
  check: () => [
    tool('node_modules/oxfmt/bin/oxfmt', '--check'),
    tool('node_modules/oxlint/bin/oxlint', '--deny-warnings'),
    tool('node_modules/typescript/bin/tsc'),
  ],
}

for (const { host, nodeArgs } of tasks[task]()) {
  if (host) console.error(`· On DSH ${host}`)
  const child = spawn(node, nodeArgs, { cwd: root, env: { ...env, DSH_HOST: host }, stdio: 'inherit' })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // The Windows console tells the child itself, and a kill there would end it before it could clean up.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  }
  const status = await new Promise(resolve => child.on('exit', resolve))
  if (status !== 0) process.exit(status ?? 1)
}
