import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Cli } from '../support/cli.ts'
import { packetOf, Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'
import { Web } from '../support/web.ts'

const call = (name, args) => ({ calls: [{ name, args }] })

test('the real CLI, killed just after a fold, resumes with its pin, finds folded text and folds again', async t => {
  const provider = new Provider()
  const server = await listen(provider)
  const cli = new Cli(server.url)
  let web
  t.after(async () => {
    await web?.stop()
    server.close()
  })
  await cli.add('web')
  cli.configure('web', { qualityWindowTokens: 40_000 })
  let files = 0
  const printNextFile = () => {
    writeFileSync(join(cli.workspace, `${++files}.txt`), `file${files}mark\n${prose(12_000, files)}`)
    return files > 40 ? { text: 'No fold came.' } : call('bash', { command: `cat ${files}.txt`, description: 'Print' })
  }

  web = await Web.start(cli)
  const session = await web.create('Crash')
  await web.say(session, 'Hello.')
  await web.command(session, '/context-steady pin Keep amounts in cents.')
  const { child, done } = web.run
  const kill = () => new Promise(() => child.kill('SIGKILL'))
  provider.script = request => (packetOf(request) || files > 20 ? kill() : printNextFile())
  await web.send(session, 'Print them.')
  await done

  web = await Web.start(cli)
  const folds = async () => (await web.stats(session)).stats.folds
  assert.equal(await folds(), 1)
  const last = [call('context_steady_search', { query: 'file1mark' }), { text: 'Done.' }]
  provider.script = async () => ((await folds()) < 2 ? printNextFile() : last.shift())
  await web.say(session, 'Go on.')
  assert.match(packetOf(provider.last), /pin=1>Keep amounts in cents\./)
  assert.match(provider.last.messages.at(-1).content, /\[ref: dshcs:result:\w+ offset: \d+\].*\n.*file1mark/)
  assert.deepEqual([await folds(), (await web.stats(session)).problems, provider.refusals], [2, [], []])
})
