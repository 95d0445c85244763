import assert from 'node:assert/strict'
import { test } from 'node:test'
import { languageOf, PHRASES } from '../../src/report/phrases/catalog.ts'
import { dollars, shownSaving } from '../../src/report/phrases/dollars.ts'

/** Those that are the same in every language, or hold no word. */
const UNTRANSLATED = ['common.locale', 'common.list', 'common.sentences', 'replies.hint', 'settings.title']

test('every Chinese phrase is in Chinese, and no English one is', () => {
  const phrasesOf = language =>
    Object.entries(PHRASES[language]).flatMap(([area, phrases]) =>
      Object.entries(phrases).map(([name, phrase]) => {
        const text = typeof phrase === 'object' ? JSON.stringify(phrase) : String(phrase)
        return { name: `${area}.${name}`, isChinese: /\p{sc=Han}|\\u[4-9][\dA-F]{3}/u.test(text) }
      }),
    )
  const namesOf = phrases => phrases.map(phrase => phrase.name).filter(name => name !== 'common.duration')
  assert.deepEqual(namesOf(phrasesOf('zh').filter(phrase => !phrase.isChinese)).sort(), UNTRANSLATED.toSorted())
  assert.deepEqual(namesOf(phrasesOf('en').filter(phrase => phrase.isChinese)), [])
})

test("DSH's Chinese locales get Chinese, and all others English", () => {
  assert.deepEqual(['zh', 'zh-CN', 'ZH-tw', 'en', 'ja', ''].map(languageOf), ['zh', 'zh', 'zh', 'en', 'en', 'en'])
})

test('a duration is never rounded to another unit', () => {
  const minutes = [1, 90, 120, 150, 1440].map(amount => amount * 60_000)
  assert.deepEqual(minutes.map(PHRASES.en.common.duration), [
    '1 minute',
    '90 minutes',
    '2 hours',
    '150 minutes',
    '24 hours',
  ])
  assert.deepEqual(minutes.map(PHRASES.zh.common.duration), ['1 分钟', '90 分钟', '2 小时', '150 分钟', '24 小时'])
})

test('amounts of money add up as they are shown, and nothing is minus zero', () => {
  const shown = (native, cost) =>
    [native, cost, shownSaving(native, cost)].map(amount => dollars(amount, Math.max(native, cost)))
  assert.deepEqual(shown(3.454, 1.126), ['$3.45', '$1.13', '$2.32'])
  assert.deepEqual(shown(1.2, 0.9001), ['$1.20', '$0.90', '$0.30'])
  assert.deepEqual(shown(0.00231, 0.00233), ['$0.0023', '$0.0023', '$0.0000'])
  assert.deepEqual(shown(0.01, 0.0125), ['$0.0100', '$0.0125', '−$0.0025'])
})
