import assert from 'node:assert/strict'
import { test } from 'node:test'
import { shownSaving } from '../support/audit.ts'
import { clock } from '../support/clock.ts'
import { open, reopen, settle } from '../support/host.ts'
import { chinese } from '../support/text.ts'

const CASES = {
  'a long conversation on Flash': [{}, chat => chat.work(130, 9000), 'saving'],
  'a Chinese conversation on Pro': [
    { route: 'pro' },
    async chat => {
      for (let turn = 0; turn < 150; turn++) await chat.say(chinese(400, turn), [{ text: chinese(1400, -turn - 2) }])
    },
    'saving',
  ],
  'pauses on Anthropic': [
    { route: 'anthropic' },
    async chat => {
      for (let round = 0; round < 6; round++) {
        await chat.work(12, 9000)
        clock.advance(20)
      }
    },
    'saving',
  ],
  'mode always on a provider with a cache': [{ config: { mode: 'always' } }, chat => chat.work(30), 'extra cost'],
}

for (const [name, [options, converse, verdict]] of Object.entries(CASES)) {
  test(`the net figure for ${name} is within 5% of the provider's bills, as its ${verdict}`, async t => {
    const native = await open(t, { ...options, plugin: false, invariants: false, systemTokens: 8000 })
    await converse(native.chat)
    const ours = await open(t, { ...options, storage: true, invariants: false, systemTokens: 8000 })
    await converse(ours.chat)
    await settle()
    const shown = await shownSaving(await reopen(t, ours.chat))
    const error = (shown - (native.provider.bill() - ours.provider.bill())) / native.provider.bill()
    t.diagnostic(`off by ${(100 * error).toFixed(2)}% of the native bill`)
    assert.ok(ours.chat.replacements.length > 0 && Math.abs(error) <= 0.05, String(error))
    assert.equal(shown > 0 ? 'saving' : 'extra cost', verdict)
  })
}
