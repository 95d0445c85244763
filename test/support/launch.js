// Sets up a fresh clone and runs one task. It is plain JavaScript because it starts on whatever Node is installed.
import { spawn, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { installChromium } from './chromium.js'
import { nodeIn, npmCommand, withPath } from './platform.js'

const root = fileURLToPath(new URL('../..', import.meta.url))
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

const typescript = ['--import', 'tsx']
const tasks = {
  start: () => [[...typescript, 'test/demo/start.ts', ...args]],
  test() {
    installChromium(env)
    return [
      [
        ...typescript,
        '--test',
        '--test-concurrency=2',
        '--test-timeout=300000',
        '--test-reporter=spec',
        ...(args.length > 0 ? args : ['test/**/*.test.ts']),
      ],
    ]
  },
  bench: () => [['--expose-gc', ...typescript, 'test/bench/main.ts', ...args]],
  simulate: () => [[...typescript, 'test/simulation/main.ts', ...args]],
  format: () => [['node_modules/oxfmt/bin/oxfmt']],
  check: () => [
    ['node_modules/oxfmt/bin/oxfmt', '--check'],
    ['node_modules/oxlint/bin/oxlint', '--deny-warnings'],
    ['node_modules/typescript/bin/tsc'],
  ],
}

for (const command of tasks[task]()) {
  const child = spawn(node, command, { cwd: root, env, stdio: 'inherit' })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // The Windows console tells the child itself, and a kill there would end it before it could clean up.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  }
  const status = await new Promise(resolve => child.on('exit', resolve))
  if (status !== 0) process.exit(status ?? 1)
}
