import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ceilingOf, draftOf, formIn, save } from '../../src/client/settings/draft.ts'
import { Config } from '../../src/core/config/config.ts'
import { withForm } from '../../src/core/config/form.ts'
import { limitsOf } from '../../src/core/policy/limits.ts'

test('a ceiling is read as people type it, and one that is too small or no number is refused', () => {
  for (const typed of ['180000', '180,000', ' 180 K ', '18万', '18w', '１８００００', '0.18m', '180k tokens']) {
    assert.equal(ceilingOf(typed), 180_000, typed)
  }
  for (const typed of ['', '180', '-180000', '1e6', 'lots', '180kb', '5000', '16,5k', '16,500k', '18,00,00']) {
    assert.equal(ceilingOf(typed), undefined, typed)
  }
})

test('the saved ceiling is in force, whatever the reserve, and a later host gets whole paths', async () => {
  for (const reserveRatio of [0, 0.1, 0.25, 0.33, 0.9]) {
    for (const ceiling of [16_000, 99_999, 180_000, 700_001]) {
      let config = Config.parse({ reserveRatio })
      const section = {
        getSnapshot: () => ({ value: config, base: config }),
        async mutate([window, model]) {
          assert.deepEqual([window.path, model.path], [['qualityWindowTokens'], ['digest', 'llm', 'model']])
          config = Config.parse({
            reserveRatio,
            qualityWindowTokens: window.value,
            digest: { llm: { model: model.value } },
          })
        },
      }
      assert.equal(await save(section, { ceiling: String(ceiling), model: 'small' }), true)
      assert.deepEqual([limitsOf(config).ceiling, draftOf(config).ceiling], [ceiling, String(ceiling)])
    }
  }
})

test('a write that the host drops in silence is reported as not saved', async () => {
  const section = { getSnapshot: () => ({ value: Config.parse({}), base: Config.parse({}) }), set: async () => {} }
  assert.equal(await save(section, { recall: false }), false)
})

test('whatever the file holds, the page shows the values that are in force', () => {
  const base = Config.parse({ digest: { llm: { model: 'small' } } })
  const slips = [null, 'no', true, false, -1, 0, 0.5, 0.9, 0.95, 25, 999, 1000, 20_000.5, 1e300, NaN]
  for (const slip of slips) {
    const files = [
      ...['enabled', 'qualityWindowTokens', 'reserveRatio', 'showStatus', 'recall'].map(key => ({ [key]: slip })),
      { digest: { llm: slip } },
      { digest: { llm: { model: slip } } },
    ]
    for (const file of files) {
      const shown = formIn({ getSnapshot: () => ({ value: { ...base, ...file }, base }) })
      assert.deepEqual(draftOf(shown), draftOf(withForm(base, file).config), JSON.stringify(file))
    }
  }
})
