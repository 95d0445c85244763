/** The real `dsh web` with conversations in which each view has something to show. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PHRASES } from '../../src/report/phrases/catalog.ts'
import { HOST_WORDS, launch, visit } from '../support/browser.ts'
import { Cli, SCRIPTED_PRICES } from '../support/cli.ts'
import { notingDigester, Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { prose } from '../support/text.ts'
import { Web } from '../support/web.ts'

export const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
export const RULES = { kept: 'Never rename an exported function.', withdrawn: 'Always indent with tabs.' }
export const WITHDRAWAL = 'Actually, indent with spaces instead of tabs.'
export const NEXT_STEP = 'Ask about the date format'
export const WRONG_LINE = `The service listens on port 80 ${MARKUP}`

const call = (name, args) => ({ calls: [{ name, args }] })
const read = file => call('read', { file_path: `${file}.txt` })

const BLANK = { actions: [], decisions: [], toolEvidence: [], risks: [], nextSteps: [] }
const NOTES = {
  ...Array(100).fill(BLANK),
  1: { ...BLANK, rules: Object.values(RULES), toolEvidence: [WRONG_LINE], nextSteps: [NEXT_STEP] },
  3: { ...BLANK, closes: [{ text: RULES.withdrawn, quote: WITHDRAWAL }] },
}

export class Stage {
  replies = []
  provider = new Provider({ script: () => this.replies.shift() ?? { text: 'Done.' }, digester: notingDigester(NOTES) })

  static async start(config) {
    const stage = new Stage()
    stage.server = await listen(stage.provider)
    const cli = new Cli(stage.server.url)
    for (let file = 0; file < 9; file++) {
      writeFileSync(join(cli.workspace, `${file}.txt`), `${prose(12_000, file)}\nThe zebra${file} line. ${MARKUP}\n`)
    }
    await cli.add('web')
    cli.configure('web', {
      prices: SCRIPTED_PRICES,
      keepTurns: 4,
      packet: { maxTokens: 2400 },
      recall: { auto: false },
      ...config,
    })
    stage.web = await Web.start(cli)
    stage.browser = await launch()
    return stage
  }

  say(session, text, ...replies) {
    this.replies.push(...replies)
    return this.web.say(session, text)
  }

  /** Has turn after turn read a file, so that there is something to fold. */
  async work(session, ...files) {
    for (const file of files) {
      await this.say(session, `Read file ${file}.`, read(file), { text: `File ${file} is read.` })
    }
  }

  readInOneTurn(session, ...files) {
    return this.say(session, 'Read them all.', ...files.map(read))
  }

  /**
   * A conversation with a stub pass and a fold, rules, open work, and messages that are kept, clipped and out of view.
   */
  async conversation(title) {
    const { web } = this
    const session = await web.create(title)
    const todos = [{ content: `Write the tests ${MARKUP}`, status: 'pending' }]
    await this.say(
      session,
      `Build the importer. ${RULES.kept} ${RULES.withdrawn} ${MARKUP}`,
      read(0),
      call('todo_write', { todos }),
    )
    await web.command(session, '/context-steady keep 1')
    await web.command(session, '/context-steady now')
    await this.say(session, `A long word: ${'x'.repeat(150)}`)
    await web.command(session, '/context-steady keep 20')
    await this.say(session, WITHDRAWAL)
    for (let paste = 0; paste < 8; paste++) await this.say(session, `Log ${paste}. ${prose(4000, paste)}`)
    await this.work(session, 1, 2, 3)
    await web.command(session, '/context-steady now')
    await this.say(session, 'What was on the zebra line?', call('context_steady_search', { query: 'zebra0', limit: 1 }))
    return session
  }

  /** A new window on the conversation with this title. `t` and `host` are the words to expect there. */
  async open(title, language, options) {
    const ui = await visit(this.browser, this.web.loginUrl, { locale: HOST_WORDS[language].locale, ...options })
    await ui.select(title)
    const t = PHRASES[language]
    const tab = ui.page.locator('.dshcs-tab')
    const button = (name, within = tab) => within.getByRole('button', { name, exact: true })
    const section = name => button(t.tab.sections[name], tab.locator('nav'))
    const hostTab = name => ui.page.getByRole('tab', { name, exact: true })
    return { ...ui, t, host: HOST_WORDS[language], tab, button, section, hostTab }
  }

  async stop() {
    await this.browser?.close()
    await this.web?.stop()
    this.server?.close()
  }
}
