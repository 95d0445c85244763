import assert from 'node:assert/strict'
import { test } from 'node:test'
import { SMALL } from '../support/host.ts'
import { isNote } from '../support/provider.ts'
import { seedIds } from '../support/seeded-ids.ts'
import { serving } from '../support/serving.ts'

const INPUTS = [
  '',
  'show',
  'help',
  'pins',
  'pin 记住',
  'unpin 1',
  'unpin 9',
  'now',
  'keep 501',
  'keep 5',
  'ttl 150',
  'ttl auto',
  'mode off',
  'args on',
  'off',
  'on',
  'nope',
  'off now',
  'search part',
  'search zzzqqq',
  'expand 1',
  'expand 99',
  'doctor',
]

test("every reply follows the person's language, and has the second line without which DSH cannot open it", async t => {
  const { host, chat, json } = await serving(t, { config: SMALL })
  await chat.fold()
  for (const preference of ['zh', 'en']) {
    await json('stats', { ui: preference })
    const { description } = host.ctx.commands.list(chat.agent).find(({ name }) => name === 'context-diet')
    const replies = []
    for (const input of INPUTS) replies.push((await chat.command(`/context-steady ${input}`)).text)
    assert.deepEqual(
      replies.filter(text => !text.includes('\n')),
      [],
    )
    for (const text of [description, ...replies]) {
      assert.equal(/\p{sc=Han}/u.test(text.split('\n').at(-1)), preference === 'zh', text)
    }
  }
})

test('the model reads the same in both languages', async t => {
  const requestsIn = async preference => {
    const restoreIds = seedIds()
    const { chat, provider, json } = await serving(t, { config: SMALL })
    await json('stats', { ui: preference })
    const call = (name, args) => ({ calls: [{ name: `context_steady_${name}`, args, id: name }] })
    provider.script = (
      ({ script }) =>
      async request => {
        const reply = await script(request)
        return { ...reply, calls: reply.calls?.map(each => ({ ...each, id: `call${provider.main.length}` })) }
      }
    )(provider)
    await chat.say('Look.', [{ text: 'The zebra enclosure opens at 9:41.' }])
    await chat.command('/context-steady pin Mind the gap.')
    await chat.fold()
    await chat.say('When does the zebra enclosure open?')
    assert.ok(isNote(provider.last.messages.at(-1).content))
    await chat.say('Try.', [call('expand', { ref: 'x' }), call('search', { query: ' ' }), call('status', {})])
    restoreIds()
    return provider.requests.map(({ messages, tools }) => ({ messages, tools }))
  }
  assert.deepEqual(await requestsIn('zh'), await requestsIn('en'))
})
