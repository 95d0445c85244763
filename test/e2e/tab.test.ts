import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, afterEach, before, describe, test } from 'node:test'
import { assertAccounts } from '../support/audit.ts'
import { assertPresentable, FOOTER, PAGES, press, skip } from '../support/browser.ts'
import { occurrences, packetOf } from '../support/provider.ts'
import { until } from '../support/web.ts'
import { MARKUP, NEXT_STEP, RULES, Stage, WITHDRAWAL, WRONG_LINE } from './stage.ts'

describe('each action, by keyboard alone', { skip }, () => {
  let stage, session, page, errors, t, host, tab, button, section, hostTab
  const row = (text, within = tab) => within.locator('.dshcs-list > li').filter({ has: page.getByText(text).first() })
  const part = title => tab.locator('section').filter({ has: page.getByRole('heading', { name: title }) })
  const act = (name, within) => press(button(t.tab.actions[name], within))
  const replied = text => tab.locator('.dshcs-reply').getByText(text).waitFor()
  const dialog = () => page.getByRole('dialog', { name: t.tab.original })
  const check = name => assertPresentable(page, name)
  const nextRequest = (text = 'Next.') => stage.say(session, text).then(() => stage.provider.last)
  const memoryFile = () => readFileSync(join(stage.web.cli.workspace, 'AGENTS.local.md'), 'utf8')

  async function type(field, text) {
    await press(field, 'ControlOrMeta+a')
    await page.keyboard.insertText(text)
    await page.keyboard.press('Enter')
  }

  async function open(language, colorScheme, viewport) {
    await page?.close()
    ;({ page, errors, t, host, tab, button, section, hostTab } = await stage.open('Importer', language, {
      colorScheme,
    }))
    await page.setViewportSize(viewport)
  }

  before(async () => {
    stage = await Stage.start({ recall: { auto: true } })
    const earlier = await stage.web.create('Staging')
    await stage.say(earlier, 'Set it up.', { text: 'The staging database is ledger_stage, on the host heron.' })
    session = await stage.conversation('Importer')
  })
  afterEach(() => assert.deepEqual(errors, []))
  after(() => stage?.stop())

  describe('in English, light, on a phone that lies on its side', () => {
    before(() => open('en', 'light', { width: 667, height: 375 }))

    test("our tool's card has a title, and a ref in it opens the original", async () => {
      const card = page.locator('.dshcs-card').filter({ hasText: t.chat.searched })
      await PAGES.showLastSteps(page)
      await card.locator('summary').press('Enter')
      await card.getByRole('button', { name: /dshcs:result/ }).press('Enter')
      await dialog().getByText('The zebra0 line').waitFor()
      await page.keyboard.press('Escape')
      await press(hostTab(host.chat))
    })

    test('the mark in Chat opens the account, then rules and work with their source, in plain words', async () => {
      await page.getByRole('button', { name: t.chat.seeFold }).press('Enter')
      const { account } = await stage.web.stats(session)
      for (const line of [...account.has, ...account.saving]) await tab.getByText(line).waitFor()
      assert.match(await row(RULES.kept, part(t.tab.rules)).textContent(), /“Build the importer\..*” · .*\d:\d\d/)
      await row(`Write the tests ${MARKUP}`, part(t.tab.groups.work)).waitFor()
      assert.equal(await row(RULES.withdrawn).count(), 0)
      await press(tab.getByText(t.tab.endedRules(1)))
      await row(RULES.withdrawn).getByText(WITHDRAWAL).waitFor()
      assert.doesNotMatch(await tab.textContent(), /ceiling|packet|stub|fold|digest|turn \d|dshcs/i)
    })

    test('a rule is ended and restored, and the model is told of each', async () => {
      await act('end', row(RULES.kept))
      await row(RULES.kept).getByText(t.tab.endedByYou).waitFor()
      assert.ok((await nextRequest()).messages.at(-1).content.includes(RULES.kept))
      await act('restore', row(RULES.kept))
      await row(RULES.kept).getByText(t.tab.endedByYou).waitFor({ state: 'detached' })
      assert.ok((await nextRequest()).messages.at(-1).content.includes(RULES.kept))
    })

    test('a wrong line is corrected, but not with itself', async () => {
      await act('correct', row(WRONG_LINE))
      await page.keyboard.press('Enter')
      await replied('says the same as the wrong line')
      await check('correcting')
      await page.keyboard.press('Escape')
      await act('correct', row(WRONG_LINE))
      await type(tab.getByLabel(t.tab.whatIsTrue), 'The service listens on port 80 ==> 8443')
      await part(t.tab.pins).getByText(t.pins.corrects(WRONG_LINE)).waitFor()
      assert.equal(occurrences(await nextRequest(), 'port 80 ==> 8443'), 1)
    })

    test('a line of work is pinned, and unpinned', async () => {
      await act('pin', row(NEXT_STEP))
      const pin = row(NEXT_STEP, part(t.tab.pins))
      await pin.waitFor()
      assert.equal(await button(t.tab.actions.remember, pin).count(), 0)
      await act('unpin', pin)
      await pin.waitFor({ state: 'detached' })
    })

    test('a message that the model has lost can be read, and pinned in part', async () => {
      await press(section('messages'))
      const gone = row(/Log \d\./).filter({ hasText: t.tab.visibilities.out })
      const [start] = /Log \d\./.exec(await gone.first().textContent())
      assert.equal(occurrences(stage.provider.last, start), 0)
      // It is too large for what this small packet allows to pins.
      await act('pin', row(start))
      await replied('select a part under Original')
      await act('original', row(start))
      await dialog()
        .locator('mark')
        .evaluate(({ firstChild }) => getSelection().setBaseAndExtent(firstChild, 0, firstChild, 400))
      await press(button(t.tab.pinSelection, dialog()))
      await replied('Pinned as number 3')
      await press(button(t.common.close, dialog()))
      assert.equal(occurrences(await nextRequest(), start), 1)
      await row(start).getByText(t.tab.visibilities.clipped).waitFor()
    })

    test('a message is made a rule', async () => {
      await act('rule', row(WITHDRAWAL))
      await replied(t.pins.verdicts.rule.trim())
      await press(section('overview'))
      await row(WITHDRAWAL, part(t.tab.rules)).waitFor()
      await nextRequest()
    })

    test('a message is hidden with its answer, stays in the list, and is allowed again', async () => {
      await stage.say(session, 'My address is 12 Elm Row.')
      await press(section('messages'))
      await act('hide', row('12 Elm Row'))
      await row('12 Elm Row').getByText(t.tab.visibilities.hidden).waitFor()
      assert.equal(occurrences(await nextRequest(), '12 Elm Row'), 0)
      await act('unhide', row('12 Elm Row'))
      await row('12 Elm Row').getByText(t.tab.visibilities.out).waitFor()
      await nextRequest()
    })

    test('Details accounts for the request that the provider then gets', async () => {
      await press(section('details'))
      const view = await stage.web.view(session, 'request')
      await tab.getByText(t.tab.size(view.tokens, view.ceiling)).waitFor()
      const shown = await tab.locator('pre').textContent()
      const request = await nextRequest()
      assert.equal(shown, packetOf(request))
      assertAccounts(view, request, 'Next.')
    })

    test('in Chat a pin is one quiet line, and what is there to be read starts open, under either name', async () => {
      await press(hostTab(host.chat))
      const pin = page.locator('.dshcs-card').filter({ hasText: 'Pinned as number 3' })
      assert.match(await pin.textContent(), /^🥗Pinned as number 3: "Log \d\.[^\n]+$/)
      await pin.locator('summary').press('Enter')
      await pin.getByText('unpin 3').waitFor()
      await stage.web.command(session, '/context-diet keep 501')
      await stage.web.command(session, '/context-steady show')
      for (const text of [t.replies.forExample('keep 20'), t.show.howToSteer]) {
        await page.locator('.dshcs-card pre').getByText(text).waitFor()
      }
      await check('replies')
    })

    test('the panel scrolls by keyboard, and leads to the settings', async () => {
      await press(page.locator(FOOTER))
      const panel = page.getByRole('dialog', { name: t.footer.title })
      await panel.getByText(t.panel.allConversations).waitFor()
      await page.keyboard.press('End')
      await until(() => panel.evaluate(box => box.scrollTop + box.clientHeight >= box.scrollHeight - 1), 'its end')
      await press(button(t.tab.sections.settings, panel))
      await tab.getByLabel(t.settings.ceiling).waitFor()
    })

    test('a setting is saved from the tab, which stays', async () => {
      for (const isShown of [false, true]) {
        await press(tab.getByLabel(t.settings.footer), 'Space')
        await press(button(t.settings.save))
        await page.locator(FOOTER).waitFor({ state: isShown ? 'visible' : 'detached' })
        await tab.getByText(t.settings.saved, { exact: true }).waitFor()
      }
    })
  })

  describe('in Chinese, dark, on a small phone', () => {
    const note = `请勿改动 billing ${MARKUP}`
    before(() => open('zh', 'dark', { width: 320, height: 568 }))

    test('a note is pinned, and its markup is text', async () => {
      await hostTab(t.tab.title).press('Enter')
      await type(tab.getByLabel(t.tab.note), note)
      await row(note).getByText(t.tab.notSentYet).waitFor()
      await check('pinned')
      assert.equal(occurrences(await nextRequest(), note), 1)
      await row(note).getByText(t.tab.notSentYet).waitFor({ state: 'detached' })
    })

    test('one key remembers a rule or a pin, and Memory lists and removes it', async () => {
      await act('remember', row(RULES.kept))
      await replied(t.memory.git)
      await act('remember', row(note))
      await row(note).getByText(t.tab.isRemembered).waitFor()
      await press(section('memory'))
      await act('forget', row(note))
      await row(note).waitFor({ state: 'detached' })
      assert.deepEqual([memoryFile().includes(RULES.kept), memoryFile().includes(note)], [true, false])
    })

    test('with the switch on a question recalls from another conversation, and Memory says from which', async () => {
      await press(button(t.tab.othersOn))
      await button(t.tab.othersOff).waitFor()
      await stage.web.view(session, 'search', { query: 'heron' })
      assert.equal(occurrences(await nextRequest('Which host is the staging database on?'), 'ledger_stage'), 1)
      assert.match(await row('ledger_stage').textContent(), /“Which host is the staging[^]*来自对话“Staging” · \d{4}-/)
      await check('recalled')
      await press(button(t.tab.othersOff))
      await tab.getByText(t.memory.isOff).first().waitFor()
    })

    test("search finds pins, and another conversation's text, which can be read but not pinned or hidden", async () => {
      await press(section('search'))
      await type(tab.getByLabel(t.tab.query), 'speaker:nobody zebra1')
      await tab.getByRole('alert').getByText('speaker').waitFor()
      await type(tab.getByLabel(t.tab.query), 'billing')
      await row(note).getByText(t.recall.pinned).waitFor()
      await type(tab.getByLabel(t.tab.query), 'heron')
      const hit = row('ledger_stage').filter({ hasText: t.tab.elsewhere('Staging') })
      await hit.waitFor()
      assert.deepEqual(await hit.getByRole('button').allTextContents(), [t.tab.actions.original])
      await act('original', hit)
      await dialog().getByText('ledger_stage').waitFor()
      assert.deepEqual(await dialog().getByRole('button').allTextContents(), [t.common.close])
      await page.keyboard.press('Escape')
    })

    test('a hit in code keeps its lines and marks the match, leads to its original, and can be pinned', async () => {
      await type(tab.getByLabel(t.tab.query), 'zebra1 speaker:tool')
      const hit = row('zebra1').first()
      assert.equal(await hit.locator('pre mark').first().textContent(), 'zebra1')
      assert.match(await hit.locator('pre').innerText(), /\n\d+: The zebra1 line/)
      await act('original', hit)
      await dialog().locator('mark', { hasText: 'zebra1' }).waitFor()
      while (await dialog().getByText('1.txt</path>').isHidden()) {
        const shown = await dialog().locator('pre').textContent()
        await press(button(t.tab.previous, dialog()))
        await until(async () => (await dialog().locator('pre').textContent()) !== shown, 'the page before')
      }
      await press(button(t.tab.next, dialog()))
      await dialog().getByText(`The zebra1 line. ${MARKUP}`).waitFor()
      await page.keyboard.press('Escape')
      await press(section('details'))
      await press(section('search'))
      await act('pin', hit)
      await replied('已固定为第 5 条')
      assert.match((await nextRequest()).messages.at(-1).content, /Pin 5 quotes this[^]*The zebra1 line/)
    })

    test('an original is hidden from the model, and Overview leads to where it is allowed again', async () => {
      await act('original', row('zebra1').first())
      await press(button(t.hide.button, dialog()))
      await dialog().getByText(t.tab.isHidden).waitFor()
      await check('hidden')
      assert.equal(occurrences(await nextRequest(), 'The zebra1 line'), 0)
      await page.keyboard.press('Escape')
      await dialog().waitFor({ state: 'detached' })
      await press(section('overview'))
      await press(button(t.tab.seeIt))
      await press(button(t.tab.actions.unhide, dialog()))
      await button(t.hide.button, dialog()).waitFor()
      await page.keyboard.press('Escape')
      assert.equal(occurrences(await nextRequest(), 'The zebra1 line'), 1)
    })

    test('Shrink now shrinks the next request, and then has nothing to shrink', async () => {
      await stage.work(session, 4, 5, 6, 7)
      const before = stage.provider.last.tokens
      await press(button(t.tab.shrink))
      await tab.getByText(t.account.doing.asked).waitFor()
      assert.ok((await nextRequest()).tokens < before - 5000)
      await tab.getByText(t.account.doing.asked).waitFor({ state: 'detached' })
      await press(button(t.tab.shrink))
      await replied(t.replies.nothingCanGo)
    })

    test('the plugin is turned off for this conversation, and on again', async () => {
      await press(button(t.tab.turnOff))
      await tab.getByText(t.problems.off).waitFor()
      await page.locator(FOOTER).getByText(t.footer.off).waitFor()
      await check('off')
      await type(tab.getByLabel(t.tab.note), '周五发布')
      await replied(t.pins.notSent(t.problems.off))
      await press(button(t.tab.turnOn))
      await button(t.tab.shrink).waitFor()
    })
  })
})
