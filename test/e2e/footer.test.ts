import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Script } from 'node:vm'
import { animationsEnd, assertPresentable, FOOTER, launch, PAGES, shot, skip, visit } from '../support/browser.ts'
import { Cli, ROOT, SCRIPTED_PRICES } from '../support/cli.ts'
import { DSH } from '../support/dsh/current.js'
import { fillerDigester, Provider, Refusal } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'
import { until, Web } from '../support/web.ts'
import { MARKUP } from './stage.ts'

const read = file => ({ calls: [{ name: 'read', args: { file_path: `${file}.txt` } }] })
const noRow = DSH.format < 4 && 'before DSH 0.2 the footer has a line to itself'

test('the client parses as a classic script', () => {
  assert.doesNotThrow(() => new Script(readFileSync(join(ROOT, 'client.ts'), 'utf8')))
})

describe('the footer in a real browser', { skip }, () => {
  const replies = []
  const provider = new Provider({ script: () => replies.shift() ?? { text: 'Done.' } })
  let server, web, browser, ui, main, other

  const say = async (session, ...steps) => {
    await web.pause(session)
    replies.push(...steps)
    return web.say(session, 'Go on.')
  }
  const footer = () => ui.page.locator(FOOTER)
  const panel = () => ui.page.getByRole('dialog', { name: 'Context size and savings' })

  /** Waits for the page to show `pattern`, and checks it against the endpoint. */
  async function shows(session, pattern) {
    let text
    await until(
      async () => {
        text = (await footer().allTextContents()).join()
        return pattern.test(text) && text === (await web.stats(session)).footer
      },
      () => `${pattern}, equal to the endpoint's footer; the page shows "${text}"`,
      20_000,
    )
    assert.deepEqual(ui.errors, [])
  }

  async function openUi(title, options) {
    await ui?.page.close()
    ui = await visit(browser, web.loginUrl, options)
    await ui.select(title)
  }

  before(async () => {
    server = await listen(provider)
    const cli = new Cli(server.url)
    for (let file = 0; file < 40; file++) writeFileSync(join(cli.workspace, `${file}.txt`), prose(12_000, file))
    await cli.add('web')
    cli.configure('web', {
      prices: SCRIPTED_PRICES,
      keepTurns: 2,
      cacheTtlMinutes: 60,
      qualityWindowTokens: 80_000,
      activationThresholdTokens: 28_000,
      digest: { everyTurns: 1 },
    })
    web = await Web.start(cli)
    main = await web.create('Main work')
    other = await web.create('Other work')
    await say(other)
    await say(main)
    browser = await launch()
    await openUi('Main work')
  })

  after(async () => {
    await browser?.close()
    await web?.stop()
    server?.close()
  })

  test('with nothing to remove it says on, and the panel has no chart and no money', async () => {
    await shows(main, /^🥗 on$/)
    await footer().click()
    await panel().getByText('Nothing to save yet').waitFor()
    assert.match(await panel().textContent(), /^The model still has this whole conversation[^$]+$/)
    assert.equal(await panel().getByRole('img').count(), 0)
    await shot(ui.page, 'new')
    await footer().click()
  })

  test('with old results and a warm cache it says what the next pause removes', async () => {
    await say(main, read(0), read(1), read(2), read(3))
    await shows(main, /^🥗 −[\d.]+k at the next pause$/)
  })

  test('after a pass it gives the saving, and the panel says when we cost more', async () => {
    await web.command(main, '/context-steady mode always')
    await say(main)
    await web.command(main, '/context-steady mode cold')
    await shows(main, /^🥗 −[\d.]+k \/req · dearer so far$/)
    await footer().click()
    await panel().getByText('So far it has cost').waitFor()
    assert.match(await panel().textContent(), /cost \$0\.\d+ more.*configured prices/)
    await shot(ui.page, 'dearer')
    await ui.page.mouse.click(700, 20)
    await panel().waitFor({ state: 'detached' })
  })

  test('re-fetches and mode always add their signs', async () => {
    await say(main, read(0))
    await shows(main, / ↺1$/)
    await web.command(main, '/context-steady mode always')
    await shows(main, / ↺1 ⚠ mode always$/)
    await web.command(main, '/context-steady mode cold')
  })

  test('it says off while the plugin is off', async () => {
    await web.command(main, '/context-steady off')
    await shows(main, /^🥗 off$/)
    await web.command(main, '/context-steady on')
    await shows(main, / ↺1$/)
  })

  test('a digest that fails after the turn has ended shows without another event, and its markup is text', async () => {
    const { promise: released, resolve: release } = Promise.withResolvers()
    provider.digester = async () => {
      await released
      throw new Refusal(400, MARKUP)
    }
    await say(main, ...[4, 5, 6, 7, 8, 9].map(read))
    await until(async () => (await web.stats(main)).digesting, 'a side request')
    await shows(main, /↺1$/)
    release()
    await shows(main, /↺1 ⚠ digests failing$/)
    await footer().click()
    await panel().getByText(MARKUP).waitFor()
    assert.equal(await panel().locator('img, b').count(), 0)
    await assertPresentable(ui.page, 'failing')
    await footer().click()
  })

  /** Whether each part of the footer shows `whole`, is `cut`, or is `gone`. It fails if there is a second line. */
  async function parts() {
    await animationsEnd(ui.page)
    const { height, lineHeight } = await footer().evaluate(button => ({
      height: button.parentElement.offsetHeight,
      lineHeight: Number.parseFloat(getComputedStyle(button).lineHeight),
    }))
    assert.ok(height < 1.5 * lineHeight, `it is ${height} px high`)
    return footer()
      .locator('span')
      .evaluateAll(spans =>
        spans.map(({ clientWidth, scrollWidth }) => {
          if (clientWidth < 16) return 'gone'
          return clientWidth < scrollWidth ? 'cut' : 'whole'
        }),
      )
  }

  test('short of room it stays on one line, cuts a warning last, and keeps its whole text', async t => {
    t.after(() => web.command(main, '/context-steady mode cold').then(() => openUi('Main work')))
    await web.command(main, '/context-steady mode always')
    await shows(main, /↺1 ⚠ mode always ⚠ digests failing$/)
    const { footer: text } = await web.stats(main)
    const seen = new Set()
    for (const width of [1600, 1100, 700, 600, 520, 460, 390, 320]) {
      await ui.page.setViewportSize({ width, height: 700 })
      const shown = (await parts()).join(' ')
      assert.match(shown, /^(?:\w+ whole whole|gone \w+ whole|gone gone cut)$/, `at ${width} px`)
      seen.add(shown)
      await shot(ui.page, `footer-${width}`)
    }
    assert.ok(seen.has('cut whole whole') && [...seen].at(-1).startsWith('gone'), [...seen].join())
    assert.ok((await footer().getAttribute('title')).includes(text))
    await ui.page.getByRole('button', { name: text, exact: true }).waitFor()
    await assertPresentable(ui.page, 'footer-narrow')
  })

  test("it leaves room for DSH's items in their row, and follows DSH's font size", { skip: noRow }, async t => {
    t.after(() => openUi('Main work'))
    const items = () =>
      ui.page.locator('[data-composer-stat]').evaluateAll(all =>
        all.map(item => {
          const { top, width } = item.getBoundingClientRect()
          return { top, width, fontSize: getComputedStyle(item).fontSize }
        }),
      )
    async function assertInRow(name) {
      assert.notEqual((await parts()).at(-1), 'gone')
      await shot(ui.page, name)
      const [ours, ...theirs] = (await items()).reverse()
      assert.equal(theirs.length, 2)
      for (const { top, width, fontSize } of theirs) {
        assert.deepEqual([top, fontSize], [ours.top, ours.fontSize], name)
        // That is an item's icon with its padding.
        assert.ok(width >= 30, `${name}: ${width} px`)
      }
      return ours.fontSize
    }
    await ui.page.setViewportSize({ width: 390, height: 700 })
    await assertInRow('row-390')
    await ui.page.setViewportSize({ width: 1280, height: 700 })
    await ui.page.getByRole('button', { name: 'Open right sidebar' }).click()
    const usual = await assertInRow('row-sidebar')
    async function changeFontSize(name) {
      await PAGES.openDshSettings(ui.page)
      for (let step = 0; step < 3; step++) await ui.page.getByRole('button', { name }).press('Enter')
      await ui.page.keyboard.press('Escape')
    }
    await changeFontSize('Increase font size')
    assert.notEqual(await assertInRow('row-large'), usual)
    await changeFontSize('Decrease font size')
    await ui.page.getByRole('button', { name: 'Collapse right sidebar' }).click()
  })

  test('it follows the conversation when the user switches', async () => {
    await ui.select('Other work')
    await shows(other, /^🥗 on$/)
    await ui.select('Main work')
    await shows(main, /⚠ digests failing$/)
  })

  test('it makes no request while nothing happens', async () => {
    const requests = []
    await sleep(1500)
    ui.page.on('request', request => request.url().includes('/context-diet/') && requests.push(request.url()))
    await ui.page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))
    await sleep(3000)
    assert.deepEqual(requests, [])
  })

  test('it is right straight after a restart', async () => {
    const { footer: before } = await web.stats(main)
    await ui.page.close()
    await web.stop()
    web = await Web.start(web.cli)
    await openUi('Main work')
    await shows(main, /⚠ digests failing$/)
    assert.equal(await footer().textContent(), before)
  })

  test('it asks nothing about a conversation until DSH has opened it', async () => {
    const order = []
    const note = request => request.url().includes(`stats?session=${main}`) && order.push('ours')
    await PAGES.delayHistory(ui.page, request => request.includes(main) && order.push('history'))
    await ui.page.reload({ waitUntil: 'commit' })
    ui.page.on('request', note)
    await until(() => order.includes('ours'), 'our request')
    await openUi('Main work')
    assert.equal(order[0], 'history')
  })

  test('the panel opens and closes by keyboard, and marks folds and stub passes', async () => {
    provider.digester = fillerDigester
    await say(main, ...Array.from({ length: 20 }, (_, at) => read(10 + at)))
    await shows(main, / ↺1$/)
    await footer().focus()
    await ui.page.keyboard.press('Enter')
    const { stats, account } = await web.stats(main)
    // The panel may still show an answer from before the last steps.
    await panel()
      .getByRole('img', { name: `Request size over ${stats.points.at(-1).step} steps` })
      .waitFor()
    assert.ok(stats.folds > 0)
    assert.deepEqual(
      await Promise.all(['fold', 'stubs'].map(mark => panel().locator(`.dshcs-plot .dshcs-${mark}`).count())),
      [stats.folds, stats.passes],
    )
    for (const label of ['Tokens in each request', 'Older history summarised', 'Old tool output shortened']) {
      await panel().getByText(label).waitFor()
    }
    await panel().getByText('All conversations').waitFor()
    for (const line of account.saving) await panel().getByText(line).waitFor()
    await shot(ui.page, 'light')
    await ui.page.keyboard.press('Escape')
    await panel().waitFor({ state: 'detached' })
    assert.ok(await footer().evaluate(element => element === document.activeElement))
  })

  test('after a request fails it tries again by itself', async () => {
    await footer().click()
    await ui.page.route('**/context-diet/stats*', route => route.abort(), { times: 2 })
    await web.command(main, '/context-steady show')
    await panel().getByText('Trying again').waitFor()
    await panel().getByText('Trying again').waitFor({ state: 'detached' })
    ui.errors.splice(0).forEach(error => assert.match(error, /Failed to load resource/))
  })

  test('the panel keeps up with steps that come faster than its answers', async () => {
    await ui.page.route('**/context-diet/stats*', route => sleep(400).then(() => route.continue().catch(() => {})))
    const shownStep = async () =>
      Number(/(\d+) steps/.exec(await panel().getByRole('img').getAttribute('aria-label'))[1])
    const start = await shownStep()
    const { script } = provider
    // The turn goes on until the panel has shown some of its steps.
    let steps = 0
    provider.script = async () => {
      const goesOn = (await shownStep()) < start + 10 && ++steps < 300
      return goesOn ? { calls: [{ name: 'glob', args: { pattern: `none${steps}` } }] } : { text: 'Done.' }
    }
    await say(main)
    provider.script = script
    assert.ok(steps < 300)
    await ui.page.unrouteAll()
  })

  test('after /compact the panel says what happened', async () => {
    await web.command(main, '/compact')
    await panel().getByText("DSH's own compaction has replaced the older part").waitFor()
    await say(main, read(31), read(32))
    await web.command(main, '/context-steady now')
    await say(main)
  })

  test('if the views cannot be loaded, the footer and the conversation work without them', async () => {
    await ui.page.route('**/context-diet/src/**', route =>
      route.fulfill({ contentType: 'text/javascript', body: 'let a: 1' }),
    )
    await ui.page.reload()
    await ui.select('Main work')
    await shows(main, /\/req/)
    await footer().click()
    await ui.page.getByRole('alert').getByText('could not be loaded').waitFor()
    assert.deepEqual(await ui.page.getByRole('tab').allTextContents(), ['Chat', 'Trajectory'])
    await ui.page.getByRole('textbox').last().fill('Still there?')
    await ui.page.keyboard.press('Enter')
    await until(() => provider.last.messages.at(-1).content === 'Still there?', 'the message')
  })

  test('if only the tab cannot be loaded it says so, and the panel and Chat still work', async () => {
    await openUi('Main work')
    await ui.page.route('**/src/client/tab/*', route =>
      route.fulfill({ contentType: 'text/javascript', body: 'throw 1' }),
    )
    await ui.page.getByRole('tab', { name: 'Context' }).click()
    await ui.page.getByRole('alert').getByText('could not be loaded').waitFor()
    await footer().click()
    await panel().getByText('Tokens in each request').waitFor()
    await ui.page.getByRole('tab', { name: 'Chat' }).click()
    await ui.page.getByText('Still there?').waitFor()
    assert.deepEqual(ui.errors, [])
  })

  test('the panel blurs what is behind it where the theme asks for that', async () => {
    await footer().click()
    const filter = () => panel().evaluate(element => getComputedStyle(element).backdropFilter)
    const asked = await panel().evaluate(box => getComputedStyle(box).getPropertyValue('--dsw-menu-backdrop-filter'))
    assert.equal((await filter()).split(' ')[0], asked.split(' ')[0] || 'none')
    await ui.page.addStyleTag({ content: '.dshcs-panel { --dsw-menu-backdrop-filter: blur(7px) }' })
    assert.equal(await filter(), 'blur(7px)')
  })

  test('under a path prefix it asks for its figures under that prefix', async () => {
    await openUi('Other work')
    await shows(other, /on$/)
    // This host has no prefix of its own, so the document is given one once it has loaded.
    await ui.page.evaluate(() =>
      document.head.prepend(Object.assign(document.createElement('base'), { href: '/dsh/' })),
    )
    const asked = []
    await ui.page.route('**/dsh/**', route => {
      const url = route.request().url()
      asked.push(new URL(url).pathname)
      return route.continue({ url: url.replace('/dsh/', '/') })
    })
    await ui.select('Main work')
    await until(() => asked.includes('/dsh/context-diet/stats'), 'a request under the prefix', 20_000)
    await footer().click()
    await panel().getByText('Net saving').first().waitFor()
  })

  test('showStatus false hides it', async () => {
    await ui.page.close()
    await web.stop()
    web.cli.configure('web', { showStatus: false })
    web = await Web.start(web.cli)
    await openUi('Main work')
    await ui.page.getByText('Done.').first().waitFor()
    await shows(main, /^$/)
  })
})
