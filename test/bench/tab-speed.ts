import { basename, join } from 'node:path'
import { PHRASES } from '../../src/report/phrases/catalog.ts'
import { launch, visit } from '../support/browser.ts'
import { Cli } from '../support/cli.ts'
import { DSH } from '../support/dsh/current.js'
import { Host } from '../support/host.ts'
import { Provider } from '../support/provider.ts'
import { listen } from '../support/server.ts'
import { Web } from '../support/web.ts'

const { tab: t, common } = PHRASES.en

/** Stores `events` as a conversation in the home of `cli`. */
async function store(cli, events) {
  const before = host => host.mount('session-persistence-jsonl', { root: join(cli.home, 'sessions') })
  const host = await Host.start({ plugin: false, invariants: false, persistence: false, before })
  const chat = await host.chat({ inherited: { seed: events }, meta: { cwd: cli.workspace } })
  await host.ctx.sessions.flush(chat.session)
  await host.stop()
  return chat.id
}

/** Runs in the page: the milliseconds from a click on `button` until the tab has drawn its data. */
async function timeToShow(button, loading) {
  const start = performance.now()
  button.click()
  const isDrawn = () => document.querySelector('.dshcs-tab')?.textContent.includes(loading) === false
  do await new Promise(requestAnimationFrame)
  while (!isDrawn())
  await new Promise(requestAnimationFrame)
  const failure = document.querySelector('.dshcs-tab [role=alert]')
  if (failure) throw new Error(failure.textContent)
  return performance.now() - start
}

/** How long the Context tab takes in Chromium on a `dsh web` that has just started, with none of its files loaded. */
export async function timeTab(events) {
  const server = await listen(new Provider())
  const cli = new Cli(server.url)
  await cli.add('web')
  const sessionId = await store(cli, events)
  let web = await Web.start(cli)
  const browser = await launch()
  try {
    await web.call('session/create', { sessionId, workspaceId: web.workspace.workspaceId })
    // That call has resumed it. A person comes back to one that is only stored.
    await web.stop()
    web = await Web.start(cli)
    const { page, select } = await visit(browser, web.loginUrl)
    // Before DSH 0.2, one without a title is listed under the name of its folder.
    await select(DSH.format >= 4 ? 'Untitled' : basename(cli.workspace))
    await page.getByRole('button', { name: 'Load earlier' }).waitFor()
    const tabMs = await page.getByRole('tab', { name: t.title }).evaluate(timeToShow, common.loading)
    const sectionMs = []
    for (const name of [t.sections.messages, t.sections.memory, t.sections.details]) {
      sectionMs.push(await page.locator('.dshcs-tab nav').getByText(name).evaluate(timeToShow, common.loading))
    }
    return { tabMs, sectionMs: Math.max(...sectionMs) }
  } finally {
    await browser.close()
    await web.stop()
    server.close()
  }
}
