/** What stands in for the history that one fold or stub pass took out. A line of a digest can be corrected here. */
import type { ReactElement } from 'react'
import type { DigestView, LineView } from '../../core/view/rewrites.ts'
import { h, react, usePhrases } from '../kit.ts'
import { Badge, Button, hint, loaded } from '../parts/controls.ts'
import { moveTo } from '../place.ts'
import { LineForm } from './line-form.ts'
import { List, Reply, Row } from './rows.ts'
import { useCommand, useView } from './session.ts'

function Line({ turn, kind, text, outcome, correctedBy }: LineView & { readonly turn: number }): ReactElement {
  const { rewrites } = usePhrases()
  const command = useCommand()
  const [editing, setEditing] = react.useState(false)
  const line = react.useRef<HTMLLIElement>(null)
  const stopEditing = (): void => {
    setEditing(false)
    line.current?.focus()
  }
  const submit = async (right: string): Promise<void> => {
    // The command takes the longest arrow for the divider.
    let arrow = '=>'
    while (`${text} ${right}`.normalize('NFKC').includes(arrow)) arrow = `=${arrow}`
    if (await command.run(`correct turn ${turn}: ${text} ${arrow} ${right}`)) stopEditing()
  }
  const form = {
    name: `correct ${turn} ${text}`,
    label: rewrites.whatIsTrue,
    action: rewrites.saveCorrection,
    initial: text,
  }
  const ended = correctedBy === null ? outcome !== null && rewrites.closed : rewrites.correctedBy(correctedBy)
  return h(
    'li',
    { ref: line, tabIndex: -1, className: 'dshcs-line' },
    h('span', { className: 'dshcs-field' }, rewrites.lineKinds[kind]),
    h(ended ? 's' : 'span', { className: 'dshcs-title' }, text),
    ended ? h(Badge, null, ended) : !editing && h(Button, { onClick: () => setEditing(true) }, rewrites.correct),
    outcome && h('span', { className: 'dshcs-title' }, outcome),
    editing && h(LineForm, { ...form, busy: command.busy, submit, cancel: stopEditing }),
    h(Reply, { command }),
  )
}

function Digest({ turns, citation, byModel, lines }: DigestView): ReactElement {
  const { rewrites, common, tab } = usePhrases()
  const original = h(Button, { onClick: () => moveTo({ original: citation }) }, tab.original)
  return h(
    'li',
    null,
    h(
      'div',
      { className: 'dshcs-about' },
      h('strong', null, common.turns(...turns)),
      !byModel && h(Badge, null, rewrites.byPlugin),
      h('span', { className: 'dshcs-actions' }, original),
    ),
    h(
      'ul',
      null,
      lines.map((line, key) => h(Line, { ...line, turn: turns[0], key })),
    ),
  )
}

export function StandIns({ id }: { readonly id: string }): ReactElement {
  const { rewrites, common } = usePhrases()
  return loaded(useView('stand-ins', { id }), ({ digests, results }) => {
    if (digests.length > 0) {
      const rows = digests.map(digest => h(Digest, { ...digest, key: digest.citation }))
      return h(react.Fragment, null, h('h3', null, rewrites.digests), hint(rewrites.digestsIntro), h(List, { rows }))
    }
    const rows = results.map(({ turn, call, citation }) =>
      h(Row, { key: citation, about: [common.turns(turn)], text: call, citation }),
    )
    return rows.length > 0 && h(react.Fragment, null, h('h3', null, rewrites.results), h(List, { rows }))
  })
}
