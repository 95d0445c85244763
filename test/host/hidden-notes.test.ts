import assert from 'node:assert/strict'
import { test } from 'node:test'
import { EAGER, emit, open } from '../support/host.ts'
import { itemsShown, notingDigester, packetOf, textOf } from '../support/provider.ts'

const [NPM, PNPM, PROD] = ['Always use npm.', 'Use pnpm from here.', 'Never touch prod.']
const NOTES = {
  1: { rules: [NPM], nextSteps: ['Drop the old table'] },
  2: {
    rules: [PROD],
    toolEvidence: ['The zebra salary is 91234'],
    closes: [
      { text: NPM, quote: PNPM },
      { text: 'Drop the old table', outcome: 'dropped, at 91234 rows' },
    ],
  },
}

/** A folded conversation, and a way to hide the result of its second turn. */
async function folded(t) {
  const { chat, provider } = await open(t, { config: EAGER, digester: notingDigester(NOTES) })
  await chat.say(NPM, [emit({ chars: 5000, seed: 1 })])
  await chat.say(`${PNPM} ${PROD}`, [emit({ text: 'zebra 91234' }, { chars: 5000, seed: 2 })])
  await chat.fold()
  const [ref] = /dshcs:result:\w+/.exec(await chat.tool('search', { query: 'zebra', speaker: 'tool' }))
  return { chat, provider, hide: () => chat.command(`/context-steady hide ${ref}`) }
}

test("hiding a result leaves its turn's rules and closings, and quotes none of it", async t => {
  const { chat, provider, hide } = await folded(t)
  await chat.command('/context-steady correct zebra salary is 91234 => The salary is private')
  await hide()
  await chat.say('Go on.')
  const packet = packetOf(provider.last)
  assert.match(packet, /\] Always use npm\. .*ended or changed in turn 2[^]*\] Drop the old table \(closed in turn 2\)/)
  assert.match(packet, /\] Never touch prod\. \(turn 2\)\n/)
  assert.deepEqual([/91234/.test(textOf(provider.last)), /salary is private/.test(packet)], [false, true])
})

test('the model still learns that the user has ended a rule, after a hide has taken the note of that', async t => {
  const { chat, provider } = await folded(t)
  const [id] = itemsShown(provider.last).find(([, line]) => line.startsWith(PROD))
  await chat.say('Look.', [emit({ text: 'walrus' })])
  const [ref] = /dshcs:result:\w+/.exec(await chat.tool('search', { query: 'walrus', speaker: 'tool' }))
  await chat.command(`/context-steady end n${String(id).replace('n', '')}`)
  await chat.say('Go on.')
  await chat.command(`/context-steady hide ${ref}`)
  await chat.say('Go on.')
  assert.match(textOf(provider.last), /has ended this, so it no longer holds: "Never touch prod\."/)
})
