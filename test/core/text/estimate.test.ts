import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { estimate } from '../../../src/core/text/estimate.ts'
import { o200k } from '../../support/provider.ts'
import { chinese, prose } from '../../support/text.ts'

const file = path => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')

for (const [kind, text] of Object.entries({
  prose: prose(9000),
  code: file('src/core/policy/planner.ts'),
  lockfile: file('package-lock.json'),
  Chinese: chinese(3000),
})) {
  test(`the estimate of ${kind} is within a fifth of o200k`, () => {
    const ratio = estimate(text) / o200k(text)
    assert.ok(ratio > 0.8 && ratio < 1.2, String(ratio))
  })
}
