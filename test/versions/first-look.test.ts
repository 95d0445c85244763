import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Stage } from '../e2e/stage.ts'
import { FOOTER, PAGES, press, shot, skip } from '../support/browser.ts'
import { DSH } from '../support/dsh/current.js'
import { occurrences } from '../support/provider.ts'
import { until } from '../support/web.ts'

test(
  'the footer, the panel, the marks in Chat, the tab, the settings and a new conversation work in a browser',
  { skip },
  async context => {
    const stage = await Stage.start()
    context.after(() => stage.stop())
    const { web } = stage
    const session = await web.create('First look')
    await stage.work(session, 0)
    const { page, errors, t, host, tab, button, hostTab } = await stage.open('First look', 'en')
    const look = name => shot(page, `first-look-${DSH.name}-${name}`)
    const marks = page.getByRole('button', { name: t.chat.seeFold })
    await page.locator(FOOTER).getByText(t.footer.on).waitFor()

    await PAGES.openOurSettings(page)
    await page.getByLabel(t.settings.ceiling).fill('24k')
    await page.getByRole('option', { name: /Pro/ }).first().waitFor({ state: 'attached' })
    await button(t.settings.save, page.locator('form.dshcs')).click()
    await page.getByRole('status').getByText(t.settings.saved).waitFor()
    await look('settings')
    await PAGES.leaveOurSettings(page)

    // Under the saved ceiling this turn folds between its steps, and the command makes the next one fold at its start.
    await stage.readInOneTurn(session, 1, 2, 3, 4, 5, 6, 7, 8)
    assert.ok(stage.provider.main.every(request => request.tokens < 24_000))
    const midTurn = (await web.stats(session)).stats.folds
    await web.command(session, '/context-steady keep 1')
    await stage.work(session, 0)
    await web.command(session, '/context-steady now')
    await stage.work(session, 1)
    const { stats, footer } = await web.stats(session)
    assert.ok(midTurn > 0 && stats.folds > midTurn, `${midTurn} folds, then ${stats.folds}`)

    // DSH collapses a turn once it has ended, so the marks are counted after that, and again in a page that loads anew.
    for (const arrive of [() => page.getByText('File 1 is read.').waitFor(), () => page.reload()]) {
      await arrive()
      await page.getByRole('button', { name: footer, exact: true }).waitFor()
      await until(async () => (await marks.count()) === stats.folds, 'a mark for each fold', 20_000)
      for (const mark of await marks.all()) await mark.click({ trial: true })
    }
    await marks.first().scrollIntoViewIfNeeded()
    await look('marks')

    await marks.last().click()
    await tab.getByText(t.account.summarised).waitFor()
    await look('tab')
    await hostTab(host.chat).click()

    await page.locator(FOOTER).click()
    const panel = page.getByRole('dialog', { name: t.footer.title })
    await panel.getByText(t.account.summarised).waitFor()
    await look('panel')
    await button(t.panel.openTab, panel).click()
    await button(t.tab.turnOff).click()
    await page.locator(FOOTER).getByText(t.footer.off).waitFor()

    // The reply shows before any message, and the keyboard is in the message box.
    await web.command(session, '/context-steady note Ship on Friday.')
    await press(button(t.tab.continue))
    await page.locator('.dshcs-card pre').getByText('This conversation continues "First look"').waitFor()
    await look('continued')
    await page.keyboard.type('Carry on.')
    await page.keyboard.press('Enter')
    await until(() => occurrences(stage.provider.last, 'Carry on.') > 0, 'the first request', 20_000)
    assert.deepEqual(
      ['Ship on Friday.', 'The zebra1 line'].map(text => occurrences(stage.provider.last, text)),
      [1, 0],
    )

    await page
      .getByRole('button', { name: /^New session$/i })
      .last()
      .click()
    await hostTab(host.chat).waitFor({ state: 'detached' })
    await page.getByRole('textbox').last().fill('/context-steady off')
    await page.keyboard.press('Enter')
    await page.locator('.dshcs-card').getByText(t.replies.turnedOff.split('\n')[0]).waitFor()
    await look('first-command')
    assert.deepEqual(errors, [])
  },
)
