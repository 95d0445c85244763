import assert from 'node:assert/strict'
import { test } from 'node:test'
import { UNKNOWN_HABITS } from '../../../src/core/policy/digests/habits.ts'
import { priceDigest, priceFold } from '../../../src/core/policy/fold/price.ts'
import { Script } from '../../support/script.ts'

const PRICE = { hit: 1, miss: 50, output: 200 }
const OTHER = { price: { hit: 2, miss: 100, output: 400 }, steps: 9 }

/**
 * Ten steps of 10,000 tokens, of which the first `folded` go. The last result is unseen, and the one of step N has been
 * sent 10 − N times.
 */
function priced({ folded = 7, budget = 20_000, cold = false, scale = 1, others = [], back = 0, inherited = 0 }) {
  const { history, pins } = new Script().turn('Go.').steps(10, 10_000)
  history.inheritedSteps = inherited
  history.scale = scale
  const warm = cold ? others : [{ price: PRICE, steps: 10 }, ...others]
  const caches = { price: PRICE, cold, warm, meanHitPrice: PRICE.hit }
  const situation = { history, pins, caches, limits: { packet: budget }, refetches: { expectedBack: () => back } }
  const { gain, rent, misses } = priceFold(situation, [history.surface.slice(1, 1 + 2 * folded)])
  return { gain, rent, misses }
}

for (const [fold, given, expected] of [
  // The packet is expected to take 7,000 tokens. The first result stands for it, so only 3,000 of that one pay rent.
  ['on a warm cache', {}, { gain: 63_000, rent: 3000 * 9 + 10_000 * 33, misses: (20_000 + 7000) * 49 }],
  ['on a cold cache', { cold: true }, { gain: 63_000, rent: 357_000, misses: -63_000 * 50 }],
  ['of all that was seen', { folded: 9 }, { gain: 83_000, rent: 3000 * 9 + 10_000 * 36, misses: 7000 * 49 }],
  ['of so little that the packet gets half', { folded: 1 }, { gain: 5000, rent: 5000 * 9, misses: 85_000 * 49 }],
  // The other model last answered at step 9, so its cache holds one result less.
  [
    'that breaks a second cache',
    { others: [OTHER] },
    { gain: 63_000, rent: 357_000, misses: 27_000 * 49 + 17_000 * 98 },
  ],
  [
    'of which half is expected back',
    { back: 31_500 },
    { gain: 63_000, rent: 178_500, misses: 27_000 * 49 + 31_500 * 50 },
  ],
  [
    'in a fork, whose parent paid for nine steps',
    { inherited: 9 },
    { gain: 63_000, rent: 63_000, misses: 27_000 * 49 },
  ],
  ['with a small budget', { budget: 2000 }, { gain: 69_300, rent: 9300 * 9 + 330_000, misses: 20_700 * 49 }],
  ['where the provider counts double', { scale: 2 }, { gain: 126_000, rent: 714_000, misses: 54_000 * 49 }],
]) {
  test(`the price of a fold ${fold}`, () => assert.deepEqual(priced(given), expected))
}

for (const [request, spans, hit, miss, expected] of [
  ['of one span on a warm cache', 1, 80_000, 0, 80_000 + 1000 * 50 + 1175 * 200],
  ['of ten spans on a warm cache', 10, 80_000, 0, 80_000 + 1000 * 50 + 2750 * 200],
  ['on a cold cache', 1, 0, 80_000, 81_000 * 50 + 1175 * 200],
]) {
  test(`the price of a digest request ${request}`, () =>
    assert.equal(priceDigest(spans, hit, miss, PRICE, UNKNOWN_HABITS), expected))
}
