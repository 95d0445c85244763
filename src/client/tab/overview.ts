/** The first page: the account, and then all that the model is told to go by. */
import type { ReactElement, ReactNode } from 'react'
import type { ItemView } from '../../core/view/items.ts'
import type { PinView } from '../../core/view/pins.ts'
import type { Stats } from '../../report/shapes.ts'
import { continueInNew } from '../commands.ts'
import { h, react, usePhrases, useRoute } from '../kit.ts'
import { accountIn } from '../parts/account.ts'
import { button, choices, Disclosure, fragment, hint, loaded, section } from '../parts/controls.ts'
import { LineForm } from './line-form.ts'
import { describeSource, List, Row } from './rows.ts'
import { useSession, useView } from './session.ts'

const FIRST_ROWS = 5
const GROUPS = {
  work: ['plan', 'todo', 'job', 'refusal', 'next', 'risk'],
  known: ['finding', 'decision', 'answer'],
  done: ['action'],
}

function Steering(): ReactElement {
  const t = usePhrases()
  const { sessionId, revision, run } = useSession()
  // The account tells what these have done, so of their replies only "nothing to shrink" is shown.
  const steer = (label: string, input: string): ReactElement =>
    button(label, () => run(input, lines => lines.filter(line => line === t.replies.nothingCanGo)))
  return loaded(t, useRoute<Stats>('stats', { session: sessionId }, revision), stats => {
    const stoppedBy = stats.account?.stoppedBy
    const buttons = choices(
      !stoppedBy && steer(t.tab.shrink, 'now'),
      stoppedBy ? steer(t.tab.turnOn, 'on') : steer(t.tab.turnOff, 'off'),
      button(t.tab.continue, () => run(() => continueInNew(sessionId))),
    )
    return h('section', null, accountIn(t, stats), (stoppedBy === null || stoppedBy === 'off') && buttons)
  })
}

interface ItemProps {
  readonly item: ItemView
  readonly isPinned: boolean
  readonly isRemembered: boolean
}

function ItemRow({ item, isPinned, isRemembered }: ItemProps): ReactElement {
  const { name, kind, text, turn, citation, source, ended, mayCorrect, mayPin, mayRestore } = item
  const t = usePhrases()
  const { run } = useSession()
  const [editing, setEditing] = react.useState(false)
  const submit = async (right: string): Promise<void> => {
    // The command takes the longest arrow for the divider.
    let arrow = '=>'
    while (`${text} ${right}`.normalize('NFKC').includes(arrow)) arrow = `=${arrow}`
    if (await run(`correct turn ${turn}: ${text} ${arrow} ${right}`)) setEditing(false)
  }
  const form = { name, label: t.tab.whatIsTrue, action: t.tab.saveCorrection, initial: text, submit }
  const actions = {
    correct: mayCorrect && !isPinned && ((): void => setEditing(true)),
    pin: mayPin && !isPinned && `pin ${name}`,
    remember: kind === 'rule' && ended === null && !isRemembered && `remember ${name}`,
    forget: isRemembered && `forget ${text}`,
    end: ended === null && `end ${name}`,
    restore: mayRestore && `restore ${name}`,
  }
  const about = [t.tab.kinds[kind], isRemembered && t.tab.isRemembered, describeSource(t, source)]
  return h(
    Row,
    { text, about, citation, actions },
    ended !== null && hint(ended ? t.tab.endedBy + ended : t.tab.endedByYou),
    editing && h(LineForm, { ...form, cancel: () => setEditing(false) }),
  )
}

export function Overview(): ReactElement {
  const t = usePhrases()
  const { run } = useSession()
  const pinned = useView('pins')
  const remembered = useView('memory')?.data?.remembered ?? []
  const list = (items: readonly ItemView[], first?: number): ReactNode => {
    const rows = items.map(item => {
      const isPinned = pinned?.data?.pins.some(pin => pin.text === item.text) ?? false
      return h(ItemRow, { key: item.name, item, isPinned, isRemembered: remembered.includes(item.text) })
    })
    return h(List, { rows, first })
  }
  const pinRow = ({ number, text, citation, source, corrects, isUsers, sent }: PinView): ReactElement => {
    const isRemembered = remembered.includes(text.trim())
    const state = [!sent && t.tab.notSentYet, isRemembered && t.tab.isRemembered]
    const about = [t.tab.pinNumber(number), ...state, source && describeSource(t, source)]
    const actions = {
      remember: isUsers && !isRemembered && `remember pin ${number}`,
      forget: isRemembered && `forget ${text.trim()}`,
      unpin: `unpin ${number}`,
    }
    return h(Row, { key: number, text, about, citation, actions }, corrects && hint(t.pins.corrects(corrects)))
  }
  const pins = section(
    t.tab.pins,
    hint(t.tab.pinsIntro),
    loaded(t, pinned, view => h(List, { rows: view.pins.map(pinRow) })),
    h(LineForm, { name: 'note', label: t.tab.note, action: t.tab.pinNote, submit: text => run(`note ${text}`) }),
  )
  const lists = loaded(t, useView('items'), ({ items }) => {
    const { open = [], ended = [] } = Object.groupBy(items, item => (item.ended === null ? 'open' : 'ended'))
    const rules = open.filter(item => item.kind === 'rule')
    const closed = (summary: (amount: number) => string, areRules: boolean): ReactNode => {
      const own = ended.filter(item => (item.kind === 'rule') === areRules)
      return own.length > 0 && h(Disclosure, { summary: summary(own.length) }, list(own))
    }
    const groups = Object.entries(GROUPS).map(([name, kinds]) => {
      const own = open.filter(item => kinds.includes(item.kind))
      return own.length > 0 && section(t.tab.groups[name as keyof typeof GROUPS], list(own, FIRST_ROWS))
    })
    return fragment(
      section(
        t.tab.rules,
        hint(rules.length > 0 ? t.tab.rulesIntro : t.tab.noRules),
        list(rules),
        closed(t.tab.endedRules, true),
      ),
      pins,
      ...groups,
      closed(t.tab.ended, false),
    )
  })
  return fragment(h(Steering), lists)
}
