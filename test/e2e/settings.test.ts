import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { PHRASES } from '../../src/report/phrases/catalog.ts'
import { assertPresentable, FOOTER, PAGES, press, skip } from '../support/browser.ts'
import { Web } from '../support/web.ts'
import { Stage } from './stage.ts'

describe("DSH's settings page", { skip }, () => {
  let stage, session, page, errors
  let t = PHRASES.en
  const card = () => page.locator('form.dshcs')
  const field = name => card().getByLabel(t.settings[name], { exact: true })
  const config = async () => (await stage.web.stats(session)).config

  async function fill(name, text) {
    await press(field(name), 'ControlOrMeta+a')
    await page.keyboard.insertText(text)
  }

  async function submit(action, outcome = t.settings.saved) {
    await press(card().getByRole('button', { name: t.settings[action] }))
    await card().getByRole('status').getByText(outcome).waitFor()
    assert.deepEqual(errors, [])
  }

  before(async () => {
    stage = await Stage.start()
    session = await stage.web.create('Settings at work')
    await stage.work(session, 0)
    ;({ page, errors } = await stage.open('Settings at work', 'en'))
    await page.locator(FOOTER).waitFor()
    await PAGES.openOurSettings(page)
  })
  after(() => stage?.stop())

  test("it shows the profile's values, and refuses a ceiling that makes no sense", async () => {
    assert.deepEqual([await field('ceiling').inputValue(), await field('recall').isChecked()], ['180000', false])
    for (const typed of ['5000', '16,5k']) {
      await fill('ceiling', typed)
      await press(card().getByRole('button', { name: t.settings.save }))
      await card().locator('[name=ceiling]:focus + div').getByRole('alert').getByText('at least 16,000').waitFor()
    }
    await assertPresentable(page, 'settings-refused')
    assert.equal((await config()).qualityWindowTokens, 240_000)
  })

  test('the ceiling, recall and the digest model apply to the open conversation with no restart', async () => {
    await fill('ceiling', '24k')
    await press(field('recall'), 'Space')
    const pro = field('model').getByRole('option', { name: /Pro/ }).first()
    await field('model').selectOption(await pro.getAttribute('value'))
    // The edits outlast the form.
    await PAGES.leaveOurSettings(page)
    await card().waitFor({ state: 'detached' })
    await PAGES.openOurSettings(page)
    await card().getByText(t.settings.unsaved).waitFor()
    await submit('save')
    const { recall, keepTurns } = await config()
    assert.deepEqual([recall.auto, keepTurns], [true, 4])
    await stage.work(session, 1, 2, 3, 4, 5, 6, 7, 8)
    assert.ok(stage.provider.main.every(request => request.tokens < 24_000))
    assert.deepEqual([...new Set(stage.provider.side.map(request => request.model))], ['deepseek-v4-pro'])
  })

  test('the footer goes and comes at once, with its own switch and with the main one', async () => {
    for (const name of ['footer', 'enabled']) {
      for (const state of ['detached', 'attached']) {
        await press(field(name), 'Space')
        await submit('save')
        await PAGES.leaveOurSettings(page)
        await page.getByText('File 8 is read.').waitFor()
        await page.locator(FOOTER).waitFor({ state })
        await PAGES.openOurSettings(page)
      }
    }
  })

  test("a change of DSH's language reaches the footer, the tab, the replies and this page at once", async () => {
    await PAGES.leaveOurSettings(page)
    await PAGES.openDshSettings(page)
    await page.getByRole('button', { name: 'General', exact: true }).click()
    await page.getByRole('button', { name: 'English' }).click()
    await page.getByText('中文').click()
    t = PHRASES.zh
    await page.locator(FOOTER).getByText('每次请求').waitFor()
    await page.getByText(t.tab.title, { exact: true }).waitFor()
    await page.keyboard.press('Escape')
    await PAGES.openOurSettings(page)
    assert.equal(await field('ceiling').inputValue(), '24000')
    assert.match((await stage.web.command(session, '/context-steady')).text, /^已开启/)
    assert.match((await stage.web.stats(session)).footer, /\/req/)
  })

  test('a reset takes back what was saved, and what is saved after that outlasts a restart', async () => {
    await submit('reset')
    const { qualityWindowTokens, recall, digest, keepTurns } = await config()
    assert.deepEqual([qualityWindowTokens, digest.llm.model, keepTurns], [240_000, '', 4])
    // The profile had recall off. Where this page writes to the profile itself, only the default is left to go back to.
    assert.equal(recall.auto, !PAGES.settingsOverProfile)
    await fill('ceiling', '9万')
    await submit('save')
    await page.close()
    await stage.web.stop()
    stage.web = await Web.start(stage.web.cli)
    assert.equal((await stage.web.stats(session)).stats.ceiling, 90_000)
  })
})
