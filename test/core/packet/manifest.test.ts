import assert from 'node:assert/strict'
import { test } from 'node:test'
import { itemsOf } from '../../../src/core/notes/items.ts'
import { manifestOf } from '../../../src/core/notes/shown.ts'
import { Script } from '../../support/script.ts'
import { prose } from '../../support/text.ts'

for (const budget of [600, 2000, 24_000]) {
  test(`the manifest names exactly the sections, items and messages of a packet of ${budget} tokens`, () => {
    const script = new Script().turn(`Use tabs. ${prose(200_000)}`).answer()
    script.noted({ rules: ['Use tabs.'], nextSteps: ['Ship it'], risks: ['It may be slow'] }).chores(60)
    const { sections, whole, clipped } = manifestOf(script.folded(budget))
    const [{ text }] = script.history.surface

    let end = 0
    for (const { name, chars } of sections) {
      const section = text.slice(end, (end += chars))
      assert.ok(section.startsWith(name === 'opening' ? '<context_packet>' : `<${name}>`), name)
    }
    assert.equal(end, text.length)

    const [paste, ...others] = script.history.work.said
    const messages = others.filter(said => text.includes(`>${said.text}<`))
    const items = itemsOf(script).filter(item => text.includes(`\n${script.ledger.labelOf(item.key)} `))
    assert.deepEqual(new Set(whole), new Set([...messages, ...items].map(each => each.key)))
    assert.deepEqual(clipped, [paste.key])
    assert.equal(items.length === 63, budget === 24_000)
  })
}
