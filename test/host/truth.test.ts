import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LIMITS } from '../../src/core/notes/asking/task.ts'
import { clock } from '../support/clock.ts'
import { emit, open, reopen, SMALL, userMessage } from '../support/host.ts'
import { notingDigester, occurrences, packetOf, Refusal, textOf } from '../support/provider.ts'
import { layerOf } from '../support/script.ts'
import { prose } from '../support/text.ts'

test('the side request defines each key that is read, states each limit, and names the language', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await chat.fold()
  const request = provider.side[0].messages.at(-1).content
  assert.deepEqual(
    [...request.matchAll(/^- (\w+): /gm)].map(match => match[1]),
    ['ref', 'intent', 'actions', 'decisions', 'toolEvidence', 'risks', 'nextSteps', 'rules', 'closes', 'keep', 'needs'],
  )
  for (const limit of Object.values(LIMITS)) assert.match(request, new RegExp(`\\b${limit} (?:lines|characters)`))
  assert.match(request, /in the language that the user writes in/)
})

test('what a digest closes reads as closed in the next packet, also after a restart', async t => {
  const [rule, step] = ['Deploy after each change.', 'Rotate the staging certificate']
  const digester = notingDigester({
    1: { rules: [rule], nextSteps: [step] },
    12: {
      closes: [
        { text: rule, quote: 'No more deploys.' },
        { text: step, outcome: 'rotated by the user' },
      ],
    },
  })
  const { chat, provider } = await open(t, { config: SMALL, digester })
  await chat.say(rule)
  await chat.work(10)
  assert.match(
    packetOf(provider.last),
    /\] Deploy after each change\. \(turn 1\)\n[^]*<open_items>[^]*Rotate the staging/,
  )

  await chat.say('No more deploys. I have rotated the certificate.')
  await chat.work(10)
  await (await reopen(t, chat)).fold()
  const packet = packetOf(provider.last)
  assert.ok(packet.includes(`${rule} (turn 1) (ended or changed in turn 12, by these words: "No more deploys.")`))
  assert.deepEqual(packet.match(/Rotate the staging.*/g), [`${step} (closed in turn 12: rotated by the user)`])
})

test('a turn that died on a provider error is marked as unfinished', async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  const dies = () => {
    throw new Refusal(400, 'Bad request')
  }
  await chat.say('Migrate the orders table.', [emit({ chars: 100 }), dies])
  await chat.say('continue')
  await (await reopen(t, chat)).fold()
  const packet = packetOf(provider.last)
  assert.match(
    packet,
    /orders table\.<\/user>\n\(Turn 1 failed.* before it was finished\.\)\n<user turn=2>continue<\/user>\n<user/,
  )
  assert.doesNotMatch(packet, /dealt with/)
})

test("each day's first turn has its date, and so has the packet", async t => {
  const { chat, provider } = await open(t, { config: SMALL })
  await chat.say('Do not deploy until tomorrow evening.')
  clock.advance(4 * 24 * 60)
  await (await reopen(t, chat)).fold()
  const packet = packetOf(provider.last)
  const days = [...packet.matchAll(/^\((\d{4}-\d\d-\d\d)\)\n<user turn=(\d+)>/gm)]
  assert.deepEqual(
    days.map(([, day, turn]) => [turn, (Date.parse(day) - Date.parse(days[0][1])) / 86_400_000]),
    [
      ['1', 0],
      ['2', 4],
    ],
  )
  assert.ok(packet.includes(`was made on ${days[1][1]}`))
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
