import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync, mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { DSH } from './dsh/current.js'
import { ROOT } from './dsh/releases.js'
import { MODELS } from './provider.ts'
import { scratch } from './scratch.ts'

export { ROOT }

/** The package folder of the DSH to run: the one under test, unless DSH_PACKAGE names an installed one. */
const PACKAGE = process.env.DSH_PACKAGE ?? join(DSH.folder, 'node_modules/@deepseek-ai/dsh')

const children = new Set()
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL')
})

/** The scripted provider is on loopback, where no money is shown unless a price is configured. */
export const SCRIPTED_PRICES = { [MODELS.flash.model]: MODELS.flash.price, 'deepseek-flash': MODELS.flash.price }

/** The real `dsh` CLI, with a temporary home and workspace and telemetry off. */
export class Cli {
  /** What runs `dsh`. A test may put the makers' executable here. */
  program = [process.execPath, join(PACKAGE, 'lib/bin.js')]

  /** @param url - the scripted provider. Only the demo's `--live` leaves it out. */
  constructor(url, env = {}) {
    const root = scratch()
    this.home = join(root, 'home')
    this.workspace = join(root, 'project')
    mkdirSync(this.workspace)
    const { NODE_TEST_CONTEXT: _runner, ...inherited } = process.env
    this.env = {
      ...inherited,
      PATH: [dirname(process.execPath), join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter),
      DSH_HOME: this.home,
      DSH_AGENTS_HOME: join(root, 'agents'),
      DSH_RESOURCE_CACHE: join(root, 'resources'),
      DSH_TELEMETRY_DISABLED: '1',
      ...(url && { DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: url, DEEPSEEK_SEARCH_BASE_URL: url }),
      ...env,
    }
  }

  /** Starts `dsh`. `done` resolves to `{ status, output }`. */
  spawn(...args) {
    const [command, ...first] = this.program
    const child = spawn(command, [...first, ...args], {
      cwd: this.workspace,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    children.add(child)
    const run = { child, output: '' }
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', text => {
        run.output += text
      })
    }
    run.done = once(child, 'close').then(([status]) => {
      children.delete(child)
      return { status, output: run.output }
    })
    return run
  }

  async run(...args) {
    const { status, output } = await this.spawn(...args).done
    if (status !== 0) throw new Error(`dsh ${args.join(' ').slice(0, 200)} exited with ${status}:\n${output}`)
    return output
  }

  /** Adds the bundle. By default it links this checkout, which needs no registry. */
  add(profile, from = ROOT) {
    return this.run('plugin', '--profile', profile, 'add', from)
  }

  /** Writes the profile's patch: our `config`, and any other rows. JSON is YAML. */
  configure(profile, config, ...rows) {
    writeFileSync(
      join(this.home, 'profiles', profile, 'cordis.patch.yml'),
      JSON.stringify([{ id: 'context-steady', config }, ...rows]),
    )
  }

  get logs() {
    return globSync(join(this.home, 'sessions/**/session*.jsonl*'))
  }
}
