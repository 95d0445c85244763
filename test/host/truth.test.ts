import assert from 'node:assert/strict'
import { test } from 'node:test'
import { emit, open, reopen, SMALL, userMessage } from '../support/host.ts'
import { fillerDigester, occurrences, packetOf, textOf } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'
import { prose } from '../support/text.ts'

test('the side request defines each key that is read, and asks for the language of the user', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await chat.fold()
  const request = provider.side[0].messages.at(-1).content
  assert.deepEqual(
    [...request.matchAll(/^- (\w+): /gm)].map(match => match[1]),
    ['ref', 'intent', 'actions', 'decisions', 'toolEvidence', 'risks', 'nextSteps', 'rules', 'closes', 'keep'],
  )
  assert.match(request, /in the language that the user writes in/)
})

test('what a digest closes is gone from the next packet, also after a restart', async t => {
  const entries = {
    'dshcs:digest:1': { rules: ['Deploy after each change'], nextSteps: ['Rotate the staging certificate'] },
    'dshcs:digest:12': { closes: ['Deploy after each change', 'Rotate the staging certificate'] },
  }
  const digester = request => fillerDigester(request, ref => ({ ref, intent: 'Work', rules: [], ...entries[ref] }))
  const { chat, provider } = await open(t, { config: SMALL, digester })
  await chat.say('Deploy after each change.')
  await chat.work(10)
  assert.match(packetOf(provider.last), /<user turn=1>Deploy after[^]*Rotate the staging/)

  await chat.say('No more deploys. I have rotated the certificate.')
  await chat.work(10)
  await (await reopen(t, chat)).fold()
  assert.match(packetOf(provider.last), /<user turn=1 revised_in_turn=12>Deploy after[^]*No more deploys/)
  assert.doesNotMatch(packetOf(provider.last), /Rotate the staging/)
})

test('steering that was handled is folded with its reply, and so cannot be taken for new', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  const steps = Array.from({ length: 30 }, (_, seed) => emit({ chars: 6000, seed }))
  steps[2] = () => {
    chat.agent.steer(userMessage('Email the report now.'))
    return emit({ chars: 100 })
  }
  await chat.say('Write the report.', steps)
  assert.equal(occurrences(provider.last, 'Email the report now.'), 1)
  assert.match(layerOf(packetOf(provider.last), 'user_words'), /Email the report now/)
  assert.match(packetOf(provider.last), /Nothing in it is a new request/)
})

test('a pasted document is there for the first question, and then the packet says how to reach it', async t => {
  const { chat, provider } = await open(t)
  const document = `${prose(400_000, 1)} The deposit is 4,200 euros. ${prose(400_000, 2)}`
  await chat.say(document, [{ text: 'I have read it.' }])
  await chat.say('How much is the deposit?', [emit({ chars: 100 })])
  assert.ok(provider.main.every(request => textOf(request).includes(document)))

  await chat.work(2)
  assert.ok(provider.last.tokens < 30_000)
  assert.match(packetOf(provider.last), /[\d,]+ characters clipped \[ref: dshcs:digest:1[^\]]*\]\. Search reaches them/)
  assert.match(await chat.tool('search', { query: 'deposit euros' }), /4,200 euros/)
})
