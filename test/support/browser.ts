import assert from 'node:assert/strict'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { findChromium, HOW_TO_INSTALL } from './chromium.js'
import { DSH } from './dsh/current.js'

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

/** DSH's own words for what the tests have to click. */
export const HOST_WORDS = {
  en: { locale: 'en-US', chat: 'Chat', sidebar: 'Open sidebar' },
  zh: { locale: 'zh-CN', chat: '对话', sidebar: '打开侧边栏' },
}

const buttonNamed = (page, name) => page.getByRole('button', { name })
const PLUGINS = /^(?:Plugins|插件)$/

/** How a person gets about in DSH 0.1.0. */
const FIRST_PAGES = {
  /** Whether what is saved on our settings page is kept apart from the profile. */
  settingsOverProfile: true,
  // In the narrow sidebar, this button has no name.
  openDshSettings: page => page.locator('button[aria-haspopup=dialog]').first().press('Enter'),
  async openOurSettings(page) {
    await this.openDshSettings(page)
    await buttonNamed(page, PLUGINS).press('Enter')
    await press(page.locator('.dshcs-settings summary'))
  },
  leaveOurSettings: page => page.keyboard.press('Escape'),
  showLastSteps() {},
  /** Holds up each request for a conversation's history, and then gives its text to `sent`. */
  delayHistory: (page, sent) =>
    page.route('**/api/session.history', async route => {
      await sleep(500)
      sent(route.request().postData())
      await route.continue()
    }),
}

/** 0.1.5 collapses the steps of a finished turn, and streams the history. */
const MIDDLE_PAGES = {
  ...FIRST_PAGES,
  showLastSteps: page => page.locator('[data-chat-flow-kind=turn-process] button').last().press('Enter'),
  delayHistory: (page, sent) =>
    page.routeWebSocket('**/api/remote.mux', socket => {
      const server = socket.connectToServer()
      socket.onMessage(async frame => {
        if (frame.includes('"session/follow"')) await sleep(500).then(() => sent(frame))
        server.send(frame)
      })
    }),
}

/** 0.2.1 has a page for plugins, which takes the conversation's place, and groups the collapsed steps again. */
const LATEST_PAGES = {
  ...MIDDLE_PAGES,
  settingsOverProfile: false,
  async openDshSettings(page) {
    await buttonNamed(page, /^(?:Account menu|账号菜单)$/).press('Enter')
    await page.getByRole('menuitem', { name: /^(?:Settings|设置)/ }).press('Enter')
  },
  async openOurSettings(page) {
    await buttonNamed(page, PLUGINS).press('Enter')
    await buttonNamed(page, /^(?:View|查看) Context Steady/).press('Enter')
  },
  leaveOurSettings: page => page.getByRole('treeitem').last().click(),
  async showLastSteps(page) {
    await MIDDLE_PAGES.showLastSteps(page)
    await buttonNamed(page, /Called tools|已调用工具/)
      .last()
      .press('Enter')
  },
}

/** All that differs between the hosts' pages. */
export const PAGES = { 0: FIRST_PAGES, 3: MIDDLE_PAGES, 4: LATEST_PAGES }[DSH.format]

/** The web UI in a new window. `errors` collects what its console reports. */
export async function visit(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 760 }, locale: 'en-US', ...options })
  page.setDefaultTimeout(20_000)
  const errors = []
  page.on('console', message => message.type() === 'error' && errors.push(message.text()))
  page.on('pageerror', error => errors.push(error.message))
  await page.addLocatorHandler(buttonNamed(page, /^(?:Continue|继续)$/), button => button.click())
  await page.goto(url)
  const select = title => page.getByRole('treeitem').filter({ hasText: title }).last().click()
  return { page, errors, select }
}

/** What is typed in the message box, which is a text area on 0.1.0 and an editable element later. */
export const typedIn = composer => composer.evaluate(box => box.value ?? box.textContent)

/** DSH moves its sidebar with an animation. */
export const animationsEnd = page =>
  page.waitForTimeout(100).then(() => page.waitForFunction(() => document.getAnimations().length === 0))

/** Saves a picture of the page if `SCREENSHOTS` names a folder. */
export function shot(page, name) {
  return process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) })
}

/** Reaches `target` with the Tab key alone, checks that nothing covers it there, and presses `key`. */
export async function press(target, key = 'Enter') {
  const { keyboard } = target.page()
  const element = await target.elementHandle()
  const where = () =>
    element.evaluate(wanted => {
      const isAhead = document.activeElement.compareDocumentPosition(wanted) & Node.DOCUMENT_POSITION_FOLLOWING
      return wanted === document.activeElement ? 'here' : ['back', 'ahead'][Math.sign(isAhead)]
    })
  for (let presses = 0, place = await where(); place !== 'here'; presses++, place = await where()) {
    assert.ok(presses < 600, `the keyboard does not reach ${target}`)
    await keyboard.press(place === 'ahead' ? 'Tab' : 'Shift+Tab')
  }
  assert.ok(await element.evaluate(isOnTop), `${target} has the focus, and is hidden`)
  if (key) await keyboard.press(key)
}

/** Runs in the page. */
function isOnTop(element) {
  const { left, top, width, height } = element.getBoundingClientRect()
  return element.contains(document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 20)))
}

/** Runs in the page: our elements that reach past the sides of the window or of their box, and text under 11 px. */
function misfits() {
  return [...document.querySelectorAll('.dshcs, .dshcs *, .dshcs-footer > button')].flatMap(element => {
    if (!element.checkVisibility() || element.closest('svg, .dshcs-plot')) return []
    const { left, right, width } = element.getBoundingClientRect()
    const box = (element.closest('dialog, .dshcs') ?? element).getBoundingClientRect()
    const sticksOut = width > 0 && (left < Math.max(0, box.left) - 1 || right > Math.min(innerWidth, box.right) + 1)
    const isTiny = Number.parseFloat(getComputedStyle(element).fontSize) < 11
    return sticksOut || isTiny ? [element.outerHTML.slice(0, 120)] : []
  })
}

/** Runs in the page: our text with less contrast than 4.5:1. axe-core leaves that open where elements overlap. */
function paleText() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })
  const luminanceOf = layers => {
    for (const colour of layers) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1)
    const linear = value => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => linear(byte / 255))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
  }
  const behind = element =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : ['white']
  return [...document.querySelectorAll('.dshcs, .dshcs *, .dshcs-footer > button')].flatMap(element => {
    if (!element.checkVisibility() || ![...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE)) return []
    const ratio = luminanceOf(behind(element)) / luminanceOf([...behind(element), getComputedStyle(element).color])
    return Math.max(ratio, 1 / ratio) < 4.5 ? [`contrast ${ratio}: ${element.outerHTML.slice(0, 120)}`] : []
  })
}

/** Our parts of the page fit the window, can be read, hold no markup from the conversation, and pass axe-core. */
export async function assertPresentable(page, name) {
  await shot(page, name)
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  const found = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ include: ['.dshcs, .dshcs-footer'] }, { resultTypes: ['violations'] })
    return violations.flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`))
  })
  assert.deepEqual([...found, ...(await page.evaluate(misfits)), ...(await page.evaluate(paleText))], [], name)
  assert.equal(await page.locator('img[src=x], .dshcs b').count(), 0, name)
}
