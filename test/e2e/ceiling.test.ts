import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { FOOTER, launch, shot, skip, typedIn, visit } from '../support/browser.ts'
import { Cli } from '../support/cli.ts'
import { fillerDigester, occurrences, packetOf, Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'
import { until, Web } from '../support/web.ts'

const PROMPT = 'Please keep this very message'

test('a message that waits at the ceiling shows with the reason, and survives Stop and a reload', { skip }, async t => {
  const replies = [0, 1, 2, 3].map(file => ({ calls: [{ name: 'read', args: { file_path: `${file}.txt` } }] }))
  const { promise: released, resolve: release } = Promise.withResolvers()
  const provider = new Provider({
    script: () => replies.shift() ?? { text: `Answer ${provider.main.length}.` },
    digester: request => released.then(() => fillerDigester(request)),
  })
  const server = await listen(provider)
  const cli = new Cli(server.url)
  for (let file = 0; file < 4; file++) writeFileSync(join(cli.workspace, `${file}.txt`), prose(12_000, file))
  await cli.add('web')
  cli.configure('web', { qualityWindowTokens: 40_000 })
  const web = await Web.start(cli)
  const browser = await launch()
  t.after(async () => {
    await browser.close()
    await web.stop()
    server.close()
  })
  const session = await web.create('At the ceiling')
  await web.say(session, 'Read them.')
  const { page, errors, select } = await visit(browser, web.loginUrl)
  await select('At the ceiling')
  const composer = page.getByRole('textbox').last()
  const message = page.getByText(PROMPT).first()
  const waiting = page.locator(FOOTER).getByText('waiting for a digest')

  await composer.fill(`${prose(48_000).replaceAll('\n', ' ')} ${PROMPT}`)
  await composer.press('Enter')
  await waiting.waitFor()
  await message.waitFor()
  assert.deepEqual([await typedIn(composer), occurrences(provider.last, PROMPT)], ['', 0])
  await page.locator(FOOTER).click()
  await page.getByRole('dialog').getByText('The next step is waiting for a summary').waitFor()
  await shot(page, 'waiting')
  await page.keyboard.press('Escape')

  await page.getByRole('button', { name: /^Stop/ }).click()
  await waiting.waitFor({ state: 'detached' })
  await page.reload()
  await select('At the ceiling')
  await message.waitFor()

  // The next message waits too, and this time the digest comes.
  await web.send(session, 'Go on.')
  await waiting.waitFor()
  release()
  await until(() => packetOf(provider.last), 'the fold')
  await page.getByText(provider.last.reply.text).waitFor()
  await shot(page, 'waited')
  assert.equal(occurrences(provider.last, 'Go on.'), 1)
  assert.equal(occurrences(provider.last, PROMPT), 1)
  assert.deepEqual([errors, await page.getByText('CONTEXT_REWRITTEN').count()], [[], 0])
})
