import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { assertAccounts } from '../support/audit.ts'
import { assertPresentable, FOOTER, PAGES, press, skip } from '../support/browser.ts'
import { occurrences, packetOf } from '../support/provider.ts'
import { until } from '../support/web.ts'
import { MARKUP, RULES, Stage, WITHDRAWAL, WRONG_LINE } from './stage.ts'

/** Between them, both languages, both themes and both small windows. */
const WINDOWS = [
  ['en', 'light', { width: 667, height: 375 }],
  ['zh', 'dark', { width: 320, height: 568 }],
]

describe('each action, by keyboard alone', { skip }, () => {
  let stage
  before(async () => (stage = await Stage.start()))
  after(() => stage?.stop())

  for (const [language, colorScheme, viewport] of WINDOWS) {
    describe(`${language}, ${colorScheme}, ${viewport.width}×${viewport.height}`, () => {
      let session, page, errors, t, host, tab, button, section, hostTab
      const row = text => tab.locator('.dshcs-list > li').filter({ hasText: text })
      const dialog = () => page.getByRole('dialog', { name: t.tab.originalTitle })
      const check = name => assertPresentable(page, `${name}-${language}`).then(() => assert.deepEqual(errors, []))
      const nextRequest = () => stage.say(session, 'Next.').then(() => stage.provider.last)

      async function type(field, text) {
        await press(field, 'ControlOrMeta+a')
        await page.keyboard.insertText(text)
        await page.keyboard.press('Enter')
      }

      before(async () => {
        session = await stage.conversation(`Importer ${language}`)
        ;({ page, errors, t, host, tab, button, section, hostTab } = await stage.open(
          `Importer ${language}`,
          language,
          { colorScheme },
        ))
        await page.setViewportSize(viewport)
      })
      after(() => page.close())

      test("our tool's card has a title, and a ref in it opens the original", async () => {
        const card = page.locator('.dshcs-card').filter({ hasText: t.chat.searched })
        await PAGES.showLastSteps(page)
        await card.locator('summary').press('Enter')
        await card.getByRole('button', { name: /dshcs:result/ }).press('Enter')
        await dialog().getByText('The zebra0 line').waitFor()
        await check('original-from-chat')
        await page.keyboard.press('Escape')
        await press(hostTab(host.chat))
      })

      test('the mark in Chat opens the tab at its fold, with its reason, cost and digests', async () => {
        await page.getByRole('button', { name: t.chat.folded }).press('Enter')
        await tab.getByText(WRONG_LINE).waitFor()
        assert.match(await page.locator(':focus').textContent(), new RegExp(`^${t.rewrites.kinds.fold}.* → `))
        const text = await tab.textContent()
        assert.ok(text.includes(t.rewrites.reasons.asked) && text.includes(t.rewrites.kinds.stubs))
        assert.match(text, new RegExp(`${t.rewrites.cost}.*\\$0\\.\\d{4}.*${t.rewrites.saved}\\$0\\.\\d{4}`))
      })

      test('a wrong line of a digest is corrected, and the model is told', async () => {
        const line = tab.locator('.dshcs-line').filter({ hasText: WRONG_LINE })
        await press(button(t.rewrites.correct, line))
        await check('correcting')
        await page.keyboard.press('Escape')
        await press(button(t.rewrites.correct, line))
        await type(line.getByLabel(t.rewrites.whatIsTrue), 'The service listens on port 80 ==> 8443')
        await line.getByText(t.rewrites.correctedBy(1)).waitFor()
        assert.equal(occurrences(await nextRequest(), 'port 80 ==> 8443'), 1)
      })

      test("the tab's account is the request that the provider then gets", async () => {
        const answer = page.waitForResponse(/view\/request/)
        await press(section('request'))
        const view = await (await answer).json()
        await tab.getByText(t.tab.size(view.tokens, view.ceiling)).waitFor()
        for (const { name } of view.layers) await press(tab.locator('summary').filter({ hasText: t.tab.layers[name] }))
        await until(async () => (await tab.locator('pre').count()) === view.layers.length, 'the layers')
        const shown = (await tab.locator('pre').allTextContents()).join('')
        const request = await nextRequest()
        assert.equal(shown, packetOf(request))
        assertAccounts(view, request, 'Next.')
      })

      test('rules and messages are listed as the packet has them, and a lost one can be pinned', async () => {
        await press(section('words'))
        await row(RULES.withdrawn).getByText(t.tab.withdrawnIn(3, WITHDRAWAL)).waitFor()
        await row(RULES.kept).first().getByText(t.tab.visibilities.kept).waitFor()
        await press(tab.getByRole('button', { name: t.tab.visibilities.out }))
        const gone = row(/Log \d\./).first()
        const [start] = /Log \d\./.exec(await gone.textContent())
        assert.equal(occurrences(stage.provider.last, start), 0)
        await press(button(t.tab.original, gone))
        await dialog().locator('mark').getByText(start).waitFor()
        await page.keyboard.press('Escape')
        await dialog().waitFor({ state: 'detached' })

        // It is too large for what this small packet allows to pins.
        await press(button(t.tab.pin, gone))
        await gone.getByRole('status').getByText('length 500').waitFor()
        await check('refused-pin')
        await press(button(t.tab.original, gone))
        await dialog()
          .locator('mark')
          .evaluate(({ firstChild }) => getSelection().setBaseAndExtent(firstChild, 0, firstChild, 400))
        await press(button(t.tab.pinSelection, dialog()))
        await dialog().getByRole('status').getByText('unpin 2').waitFor()
        await press(button(t.common.close, dialog()))
        assert.equal(occurrences(await nextRequest(), start), 1)
        await row(start).waitFor({ state: 'detached' })
      })

      test('open work lists the todo item and the next step', async () => {
        await press(section('work'))
        for (const text of [`Write the tests ${MARKUP}`, 'Ask about the date format']) await row(text).waitFor()
      })

      test('a hit leads to its original, page by page, and can be pinned', async () => {
        await press(section('search'))
        await type(tab.getByLabel(t.tab.query), 'speaker:nobody zebra1')
        await tab.getByText(t.recall.badSpeaker).waitFor()
        await type(tab.getByLabel(t.tab.query), 'zebra1 speaker:tool')
        const hit = row('zebra1').first()
        await press(button(t.tab.original, hit))
        await dialog().locator('mark', { hasText: 'zebra1' }).waitFor()
        while (await dialog().getByText('1.txt</path>').isHidden()) {
          const shown = await dialog().locator('pre').textContent()
          await press(button(t.tab.previous, dialog()))
          await until(async () => (await dialog().locator('pre').textContent()) !== shown, 'the page before')
        }
        await press(button(t.tab.next, dialog()))
        await dialog().getByText(`The zebra1 line. ${MARKUP}`).waitFor()
        await page.keyboard.press('Escape')
        await press(section('work'))
        await press(section('search'))
        await press(button(t.tab.pin, hit))
        await hit.getByRole('status').getByText('unpin 3').waitFor()
        assert.match((await nextRequest()).messages.at(-1).content, /Pin 3 quotes this[^]*The zebra1 line/)
      })

      test('an original is hidden from the model, and allowed again', async () => {
        await press(button(t.tab.original, row('zebra1').first()))
        await press(button(t.hide.button, dialog()))
        await dialog().getByRole('status').getByText('unhide').waitFor()
        await check('hidden')
        assert.equal(occurrences(await nextRequest(), 'The zebra1 line'), 0)
        await press(button(t.hide.undoButton, dialog()))
        await button(t.hide.button, dialog()).waitFor()
        await page.keyboard.press('Escape')
        assert.equal(occurrences(await nextRequest(), 'The zebra1 line'), 1)
      })

      test('a note is pinned and unpinned, and its markup is text', async () => {
        const note = `请勿改动 billing ${MARKUP}`
        await press(section('pins'))
        await type(tab.getByLabel(t.tab.note), note)
        await row(note).getByText(t.tab.notSentYet).waitFor()
        assert.equal(occurrences(await nextRequest(), note), 1)
        await row(note).getByText(t.tab.inView).waitFor()
        await check('pinned')
        await press(button(t.tab.unpin, row(note)))
        await row(note).waitFor({ state: 'detached' })
        assert.equal(occurrences(await nextRequest(), 'removed pin 4'), 1)
      })

      test('Shrink now shrinks the next request, whose packet has the pins and not the wrong line', async () => {
        await stage.work(session, 4, 5, 6, 7)
        const before = stage.provider.last.tokens
        await press(section('request'))
        await press(button(t.tab.shrink))
        await tab.getByRole('status').getByText(t.replies.nowFolds).waitFor()
        const request = await nextRequest()
        assert.ok(request.tokens < before - 5000)
        await tab.getByText(t.replies.nowFolds).waitFor({ state: 'detached' })
        assert.deepEqual(
          [packetOf(request).includes('==> 8443'), packetOf(request).includes(`] ${WRONG_LINE}`)],
          [true, false],
        )
      })

      test('the plugin is turned off for this conversation, and on again', async () => {
        await press(button(t.tab.turnOff))
        await tab.getByText(t.tab.isOff).waitFor()
        await page.locator(FOOTER).getByText(t.footer.off).waitFor()
        await check('off')
        await page.keyboard.press('Enter')
        await button(t.tab.shrink).waitFor()
      })

      test("a fork made in DSH has the pins, and the command's reply is shown whole, in this language", async () => {
        await stage.web.command(session, '/context-diet pin Made after the last turn.')
        const { sessionId } = await stage.web.call('session/fork', { sessionId: session })
        assert.deepEqual(
          (await stage.web.view(sessionId, 'pins')).pins.map(pin => pin.number),
          [1, 2, 3, 5],
        )
        await press(hostTab(host.chat))
        await page.getByRole('textbox').last().fill('/context-diet keep 501')
        await page.keyboard.press('Enter')
        await page.locator('.dshcs-card pre').getByText(t.replies.forExample('keep 20')).waitFor()
        await check('reply')
      })

      test('the panel scrolls by keyboard, and leads to the tab', async () => {
        await press(page.locator(FOOTER))
        const panel = page.getByRole('dialog', { name: t.footer.title })
        await panel.getByText(t.panel.totalTokens, { exact: true }).waitFor()
        await page.keyboard.press('End')
        await until(() => panel.evaluate(box => box.scrollTop + box.clientHeight >= box.scrollHeight - 1), 'its end')
        await press(button(t.panel.openTab, panel))
        await tab.getByText(t.tab.packetIntro).waitFor()
        assert.deepEqual(errors, [])
      })
    })
  }
})
