import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Stage } from '../e2e/stage.ts'
import { FOOTER, PAGES, shot, skip } from '../support/browser.ts'
import { DSH } from '../support/dsh/current.js'
import { until } from '../support/web.ts'

test(
  'the footer, the panel, the marks in Chat, the tab and the settings work in a browser',
  { skip },
  async context => {
    const stage = await Stage.start()
    context.after(() => stage.stop())
    const { web } = stage
    const session = await web.create('First look')
    await stage.work(session, 0)
    const { page, errors, t, host, tab, button, hostTab } = await stage.open('First look', 'en')
    const look = name => shot(page, `first-look-${DSH.name}-${name}`)
    const marks = page.getByRole('button', { name: t.chat.folded })
    await page.locator(FOOTER).getByText(t.footer.on).waitFor()

    await PAGES.openOurSettings(page)
    await page.getByLabel(t.settings.ceiling).fill('24k')
    await button(t.settings.save, page.locator('form.dshcs')).click()
    await page.getByRole('status').getByText(t.settings.saved).waitFor()
    await look('settings')
    await PAGES.leaveOurSettings(page)

    // Under the saved ceiling this turn folds between its steps, and the command makes the next one fold at its start.
    await stage.readInOneTurn(session, 1, 2, 3, 4, 5, 6, 7, 8)
    assert.ok(stage.provider.main.every(request => request.tokens < 24_000))
    const midTurn = (await web.stats(session)).stats.folds
    await web.command(session, '/context-diet keep 1')
    await stage.work(session, 0)
    await web.command(session, '/context-diet now')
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
    await tab.getByText(t.tab.workIntro).waitFor()
    await look('tab')
    await hostTab(host.chat).click()

    await page.locator(FOOTER).click()
    const panel = page.getByRole('dialog', { name: t.footer.title })
    await panel.getByText('(ceiling 24.0k)').waitFor()
    await look('panel')
    await button(t.panel.openTab, panel).click()
    await button(t.tab.turnOff).click()
    await page.locator(FOOTER).getByText(t.footer.off).waitFor()
    assert.deepEqual(errors, [])
  },
)
