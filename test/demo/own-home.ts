// For tests of `--live`, which reads a person's DSH home.
import { hash } from 'node:crypto'
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Cli } from '../support/cli.ts'
import { DSH } from '../support/dsh/current.js'
import { Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { until, Web } from '../support/web.ts'

/** A home with this key and DeepSeek model, in the files where the DSH under test itself has put them. */
export async function homeWith({ key, model }) {
  const server = await listen(new Provider())
  const cli = new Cli(server.url)
  await cli.add('web')
  const write = (name, text) => writeFileSync(join(cli.home, name), text, { mode: 0o600 })
  write('.credentials.yaml', `DEEPSEEK_API_KEY: ${key}\n`)
  write('settings.yaml', `agent-default-model:\n  provider: deepseek-official\n  model: ${model}\n`)
  const web = await Web.start(cli)
  try {
    // As it starts, DSH 0.2 moves the settings into the profile, and renames their file.
    const hasMoved = () => readFileSync(join(cli.home, 'profiles/web/cordis.patch.yml'), 'utf8').includes(model)
    if (DSH.format >= 4) await until(hasMoved, 'DSH to move its settings')
  } finally {
    await web.stop()
    server.close()
  }
  return cli.home
}

/** Every path in a home, with a hash for each file. Installed packages are left out. */
export function snapshotOf(home) {
  const paths = globSync(['.*', '**/*'], { cwd: home, exclude: path => path.endsWith('node_modules') }).sort()
  return paths.map(path => {
    const file = join(home, path)
    return statSync(file).isFile() ? `${path} ${hash('sha1', readFileSync(file))}` : path
  })
}
