import * as fc from 'fast-check'

const weighted = table => fc.oneof(...table.map(([weight, arbitrary]) => ({ weight, arbitrary })))
const rarely = weighted([
  [5, fc.constant(false)],
  [1, fc.constant(true)],
])

const seldom = arbitrary =>
  weighted([
    [4, fc.constant(undefined)],
    [1, arbitrary],
  ])

/** Something to hide or to pin. `back` counts from the latest one of its kind. */
const target = fc.record({
  of: fc.constantFrom('turn', 'turn', 'turns', 'result', 'result', 'result'),
  back: fc.oneof(fc.nat(2), fc.nat(30)),
})

const output = fc.record({
  chars: fc.constantFrom(40, 700, 2500, 2500, 6000),
  script: fc.constantFrom('prose', 'prose', 'chinese', 'emoji'),
  fail: rarely,
  image: rarely,
})

const step = fc.record({
  outputs: weighted([
    [3, fc.array(output, { minLength: 1, maxLength: 1 })],
    [1, fc.array(output, { minLength: 2, maxLength: 4 })],
  ]),
  reasoning: fc.boolean(),
  steer: rarely,
  context: rarely,
  instructions: rarely,
  /** Whether it also reads the start of a file, where the host has files. */
  reads: fc.boolean(),
  /** Whether the model also fetches again the results that it can no longer see, and by what means. */
  rereads: seldom(fc.constantFrom('tool', 'tool', 'expand', 'expand', 'search')),
})

const mood = fc.constantFrom(
  'good',
  'good',
  'good',
  'slow',
  'late',
  'late',
  'down',
  'hung',
  'cut off',
  'partial',
  'garbled',
  'looping',
  'prose',
  'calls a tool',
  'stray call',
  'in the thinking',
)

const turn = fc.record({
  do: fc.constant('turn'),
  opener: fc.constantFrom('user', 'user', 'user', 'goal', 'agent', 'report'),
  /** How the digester behaves for this turn alone. */
  mood: weighted([
    [2, fc.constant(undefined)],
    [1, mood],
  ]),
  /** The turn of the event loop at which the user presses Stop, if the turn lasts that long. */
  stopAt: seldom(fc.nat(12)),
  /** Likewise for a `hide` in the middle of the turn. */
  hides: seldom(fc.record({ at: fc.nat(8), target })),
  /** How many images come with the prompt. */
  images: fc.constantFrom(0, 0, 0, 0, 1, 2),
  /** A paste that brings the request near the ceiling by itself. */
  paste: rarely,
  /** Whether the prompt gives a rule, and whether it holds words that could end one. */
  rule: fc.boolean(),
  ending: fc.boolean(),
  /** Which of the tags so far the prompt asks about, if it asks. */
  asksAbout: fc.option(fc.nat(200), { nil: undefined, freq: 2 }),
  steps: fc.array(step, { maxLength: 5 }),
  end: fc.constantFrom(
    'answer',
    'answer',
    'answer',
    'answer',
    'steered answer',
    'abort',
    'abort in tool',
    'error',
    'overflow',
    'too many bytes',
    'cut off',
  ),
})

const action = weighted([
  [15, turn],
  [2, fc.record({ do: fc.constant('digester'), mood })],
  [2, fc.record({ do: fc.constant('pause'), minutes: fc.constantFrom(1, 10, 3000) })],
  [1, fc.record({ do: fc.constant('model'), route: fc.constantFrom('flash', 'pro', 'anthropic', 'signing') })],
  [
    2,
    fc.record({
      do: fc.constant('command'),
      line: fc.constantFrom(
        'now',
        'now',
        'off',
        'on',
        'on',
        'keep 1',
        'ttl 1',
        'mode always',
        'mode cold',
        'show',
        '',
        'keep 0',
      ),
    }),
  ],
  [2, fc.record({ do: fc.constantFrom('pin', 'pin', 'unpin') })],
  [1, fc.record({ do: fc.constant('pinPassage'), target })],
  [3, fc.record({ do: fc.constant('hide'), target })],
  [2, fc.record({ do: fc.constant('unhide'), back: fc.nat(2), target: seldom(target) })],
  [1, fc.record({ do: fc.constant('compact') })],
  [2, fc.record({ do: fc.constant('restart'), withoutPlugin: rarely })],
  [1, fc.record({ do: fc.constant('fork') })],
  [1, fc.record({ do: fc.constant('mention') })],
])

/** A conversation to simulate: how the host is set up, and what then happens. */
export const sequence = fc.record({
  route: fc.constantFrom('flash', 'anthropic', 'signing'),
  storage: fc.boolean(),
  eager: rarely,
  otherRoute: rarely,
  oneSlot: fc.constantFrom(undefined, undefined, undefined, undefined, 'refusing', 'queueing'),
  byteLimit: fc.boolean(),
  files: rarely,
  /** Decides what the digester closes and asks for. */
  seed: fc.nat(),
  actions: fc.array(action, { minLength: 6, maxLength: 20, size: 'max' }),
})
