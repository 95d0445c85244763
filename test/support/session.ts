import assert from 'node:assert/strict'
import { emit, open } from './host.ts'
import { VirtualTime } from './virtual-time.ts'

/** Plays `turns` turns of eight steps, each of which takes five seconds and prints `chars` characters. */
export async function session(t, { turns = 30, chars = 4000, pauseSeconds = 10, ...options }) {
  const time = new VirtualTime()
  try {
    const opened = await open(t, { invariants: false, persistence: false, systemTokens: 8000, ...options })
    const { chat } = opened
    const step = seed => () => time.pass(5000).then(() => emit({ chars, seed }))
    for (let turn = 0; turn < turns; turn++) {
      const steps = Array.from({ length: 7 }, (_, at) => step(7 * turn + at))
      await time.finish(chat.say(`Turn ${turn}.`, steps), () => chat.session.seq)
      await time.pass(pauseSeconds * 1000)
    }
    await time.pass(3_600_000)
    assert.deepEqual([chat.failures, opened.provider.refusals], [[], []])
    return { ...opened, heldSeconds: time.heldMs / 1000, bill: opened.provider.bill() }
  } finally {
    time.stop()
  }
}
