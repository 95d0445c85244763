import { chromium } from 'playwright-core'
import { findChromium, HOW_TO_INSTALL } from './chromium.js'

export const FOOTER = '[data-composer-stat="context-diet"]'

/** Why browser tests are skipped. In CI they never are: they fail. */
export const skip = !findChromium() && !process.env.CI && `no Chromium: ${HOW_TO_INSTALL}`

export function launch() {
  if (!findChromium()) throw new Error(`no Chromium: ${HOW_TO_INSTALL}`)
  return chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-quic', '--disable-background-networking', '--disable-component-update'],
  })
}

/** The web UI in a new window. `errors` collects what its console reports. */
export async function visit(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 760 }, locale: 'en-US', ...options })
  const errors = []
  page.on('console', message => message.type() === 'error' && errors.push(message.text()))
  page.on('pageerror', error => errors.push(error.message))
  await page.addLocatorHandler(page.getByRole('button', { name: 'Continue', exact: true }), button => button.click())
  await page.goto(url)
  const select = title => page.getByRole('treeitem').filter({ hasText: title }).last().click()
  return { page, errors, select }
}
