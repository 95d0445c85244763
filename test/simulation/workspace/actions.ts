/** The random sequences. A number such as `who` picks among whatever there is when the action is played. */
import * as fc from 'fast-check'

const pick = fc.nat(59)
const sometimes = fc.constantFrom(false, false, true)
const topic = fc.constantFrom('staging', 'billing', 'archive')
const workspace = fc.constantFrom(0, 0, 0, 1)
const work = { topic, rule: fc.boolean(), credential: fc.constantFrom('none', 'none', 'typed', 'printed') }

/** Picks a conversation that looks for the text just before and after it goes, which chance alone would seldom do. */
const watcher = fc.option(pick, { freq: 2, nil: undefined })

const action = (weight, name, fields = {}) => ({
  weight,
  arbitrary: fc.record({ do: fc.constant(name), who: pick, ...fields }, { noNullPrototype: true }),
})

const anyAction = fc.oneof(
  action(2, 'start', { workspace, ...work }),
  action(4, 'work', work),
  action(2, 'pin'),
  action(4, 'ask', { topic }),
  action(4, 'search', { topic, follows: sometimes }),
  action(4, 'expand', { whom: pick, at: pick, ref: fc.constantFrom('turn', 'all', 'talk', 'result') }),
  action(3, 'memory', { isOn: fc.constantFrom(true, true, false) }),
  action(2, 'mention', { whom: pick }),
  action(2, 'continue', { workspace, byId: fc.boolean(), waits: sometimes }),
  action(2, 'fork'),
  action(2, 'subagent'),
  action(2, 'fold'),
  action(4, 'hide', { at: pick, watcher }),
  action(1, 'unhide', { at: pick }),
  action(2, 'close'),
  action(2, 'delete', { watcher }),
  action(1, 'restart'),
  action(1, 'pause'),
)

export const sequence = fc.record(
  {
    storage: fc.constantFrom(true, true, false),
    onByConfig: fc.boolean(),
    /** The first turns of two conversations in one workspace, and of one in the other. */
    openings: fc.tuple(...[0, 0, 1].map(at => fc.record({ workspace: fc.constant(at), ...work }))),
    actions: fc.array(anyAction, { maxLength: 32, size: 'max' }),
  },
  { noNullPrototype: true },
)
