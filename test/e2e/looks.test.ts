import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { animationsEnd, assertPresentable, FOOTER, PAGES, skip } from '../support/browser.ts'
import { until } from '../support/web.ts'
import { MARKUP, Stage } from './stage.ts'

/** With the windows of tab.test.ts, each language is seen in each theme. */
const WINDOWS = [
  ['en', 'dark', { width: 320, height: 568 }],
  ['zh', 'light', { width: 600, height: 700 }, 'with the sidebar open'],
]

/** Runs in the page: whether all of the element is in the window, with nothing over its corners or its middle. */
function isWhole(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect()
  const across = [left + 8, (left + right) / 2, right - 8]
  const down = Array.from({ length: 9 }, (_, at) => top + 8 + (at * (bottom - top - 16)) / 8)
  const inWindow = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
  return inWindow && across.every(x => down.every(y => element.contains(document.elementFromPoint(x, y))))
}

describe('each view fits, passes axe-core and shows markup as text', { skip }, () => {
  let stage
  before(async () => {
    stage = await Stage.start()
    const session = await stage.conversation('Importer')
    await stage.web.command(session, `/context-steady pin Keep this ${MARKUP}`)
    await stage.web.command(session, '/context-steady keep 501')
  })
  after(() => stage?.stop())

  async function lookAtAll(ui, name) {
    const { page, t, host, tab, button, section, hostTab } = ui
    const check = view => assertPresentable(page, `${view}-${name}`)
    const loaded = () => until(async () => (await tab.getByText(t.common.loading).count()) === 0, 'the section')
    await hostTab(host.chat).press('Enter')
    // With the chat scrolled up, DSH shows a button where the panel opens.
    await page.locator('.dshcs-mark').evaluate(mark => mark.scrollIntoView())
    await check('chat')
    await page.locator(FOOTER).click()
    const panel = page.getByRole('dialog', { name: t.footer.title })
    await panel.getByText(t.panel.allConversations).waitFor()
    assert.ok(await panel.evaluate(isWhole))
    await check('panel')
    await page.keyboard.press('Escape')

    await hostTab(t.tab.title).press('Enter')
    for (const each of Object.keys(t.tab.sections)) {
      await section(each).press('Enter')
      await loaded()
      await tab.locator('details').evaluateAll(all => all.forEach(details => (details.open = true)))
      if (each === 'search') {
        await tab.getByLabel(t.tab.query).fill('zebra0')
        await page.keyboard.press('Enter')
        await tab.getByText(MARKUP).first().waitFor()
      }
      await page.waitForFunction(() => !document.querySelector('.dshcs-tab details:not(:has(.dshcs-disclosed))'))
      await loaded()
      await check(each)
    }
    await section('search').press('Enter')
    await button(t.tab.actions.original).first().press('Enter')
    const dialog = page.getByRole('dialog', { name: t.tab.original })
    await dialog.getByText(MARKUP).waitFor()
    assert.ok(await dialog.evaluate(isWhole))
    await check('original')
    await page.keyboard.press('Escape')

    await PAGES.openOurSettings(page)
    await page.getByLabel(t.settings.ceiling).focus()
    await animationsEnd(page)
    await check('plugin-page')
  }

  for (const [language, colorScheme, viewport, sidebar] of WINDOWS) {
    test(`${language}, ${colorScheme}, ${viewport.width} px ${sidebar ?? 'wide'}`, async context => {
      const ui = await stage.open('Importer', language, { colorScheme })
      context.after(() => ui.page.close())
      await ui.page.setViewportSize(viewport)
      const openSidebar = ui.page.getByRole('button', { name: ui.host.sidebar })
      await (sidebar ? openSidebar.click() : openSidebar.waitFor())
      await animationsEnd(ui.page)
      await lookAtAll(ui, `${language}-${colorScheme}`)
      assert.deepEqual(ui.errors, [])
    })
  }
})
