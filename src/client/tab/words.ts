/** The rules in force, and what the model can see of each of the person's messages. */
import type { ReactElement } from 'react'
import type { MessageView, RuleView, Visibility } from '../../core/view/words.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Badge, Button, hint, loaded } from '../parts/controls.ts'
import { List, Row } from './rows.ts'
import { useView } from './session.ts'

const FILTERS = ['all', 'kept', 'clipped', 'out'] as const

function visibilityBadge({ tab }: Phrases, visibility: Visibility): ReactElement {
  return h(Badge, { tone: visibility === 'kept' ? 'good' : 'warning' }, tab.visibilities[visibility])
}

function ruleList(t: Phrases, rules: readonly RuleView[]): ReactElement {
  const rows = rules.map(({ turn, text, ended, inView, citation }, key) => {
    const about = [t.common.turns(turn), visibilityBadge(t, inView ? 'kept' : 'out')]
    return h(Row, {
      key,
      about,
      text: ended ? `${text}\n${t.tab.withdrawnIn(ended.turn, ended.outcome)}` : text,
      citation,
    })
  })
  return h(List, { rows })
}

function Rules({ rules }: { readonly rules: readonly RuleView[] }): ReactElement {
  const t = usePhrases()
  const inForce = rules.filter(rule => !rule.ended)
  const withdrawn = rules.filter(rule => rule.ended)
  return h(
    react.Fragment,
    null,
    h(
      'section',
      null,
      h('h3', null, t.tab.rules),
      hint(t.tab.rulesIntro),
      inForce.length > 0 ? ruleList(t, inForce) : h('p', null, t.tab.noRules),
    ),
    withdrawn.length > 0 && h('section', null, h('h3', null, t.tab.withdrawnRules), ruleList(t, withdrawn)),
  )
}

function Messages({ messages }: { readonly messages: readonly MessageView[] }): ReactElement {
  const t = usePhrases()
  const [chosen, choose] = react.useState<(typeof FILTERS)[number]>('all')
  const passing = (filter: typeof chosen): readonly MessageView[] => {
    return messages.filter(message => filter === 'all' || message.visibility === filter)
  }
  const filters = FILTERS.map(filter => {
    const name = filter === 'all' ? t.tab.all : t.tab.visibilities[filter]
    return h(
      Button,
      { key: filter, pressed: filter === chosen, onClick: () => choose(filter) },
      `${name} ${passing(filter).length}`,
    )
  })
  const rows = passing(chosen).map(({ turn, speaker, preview, chars, visibility, citation }, at) => {
    const about = [
      t.common.turns(turn),
      speaker !== 'user' && t.recall.speakers[speaker],
      visibilityBadge(t, visibility),
    ]
    return h(Row, { key: `${citation} ${at}`, about, text: preview, citation, pinLength: chars })
  })
  return h(
    'section',
    null,
    h('h3', null, t.tab.yourMessages),
    hint(t.tab.visibilityIntro),
    h('div', { className: 'dshcs-choices', role: 'group', 'aria-label': t.tab.filter }, filters),
    rows.length > 0 ? h(List, { key: chosen, rows }) : h('p', null, t.tab.noMessages),
  )
}

export function WordsSection(): ReactElement {
  return loaded(useView('words'), ({ rules, messages }) =>
    h(react.Fragment, null, h(Rules, { rules }), h(Messages, { messages })),
  )
}
