import type { ReactElement } from 'react'
import { short } from '../../report/phrases/both.ts'
import type { Stats } from '../../report/shapes.ts'
import { h, usePhrases } from '../kit.ts'

function legendEntry(series: string, label: string): ReactElement {
  return h('li', null, h('span', { className: `dshcs-key dshcs-${series}` }), label)
}

/** Only the lines are drawn to scale. Labels and marks are ordinary elements, so they keep their size on a phone. */
export function Chart({ stats: { points, folds, passes } }: Pick<Stats, 'stats'>): ReactElement | null {
  const { panel } = usePhrases()
  const [first, last] = [points[0], points.at(-1)]
  if (!first || !last || first === last) return null
  const top = Math.max(...points.flatMap(point => [point.sent, point.native]))
  const x = (step: number): number => (100 * (step - first.step)) / (last.step - first.step)
  const y = (size: number): number => 100 - (100 * size) / top
  const line = (series: 'sent' | 'native'): ReactElement => {
    const d = `M${points.map(point => `${x(point.step)} ${y(point[series])}`).join('L')}`
    return h('path', { className: `dshcs-${series}`, d })
  }
  const marks = points.map(({ step, sent, mark }) => {
    const style = { left: `${x(step)}%`, top: `${y(sent)}%` }
    return mark && h('span', { key: step, className: `dshcs-key dshcs-${mark}`, style })
  })
  const labels = (className: string, texts: readonly string[]): ReactElement => {
    return h('div', { className }, ...texts.map(text => h('span', null, text)))
  }
  const lines = h(
    'svg',
    { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': true },
    line('native'),
    line('sent'),
  )
  return h(
    'figure',
    null,
    h('figcaption', null, panel.chartTitle),
    h(
      'div',
      { className: 'dshcs-chart', role: 'img', 'aria-label': panel.chartSummary(last.step, last.sent, last.native) },
      labels('dshcs-sizes', [top, top / 2, 0].map(short)),
      h('div', { className: 'dshcs-plot' }, lines, marks),
      labels('dshcs-steps', [first.step, last.step].map(panel.step)),
    ),
    h(
      'ul',
      { className: 'dshcs-legend' },
      legendEntry('sent', panel.sent),
      legendEntry('native', panel.withoutPlugin),
      folds > 0 && legendEntry('fold', panel.fold),
      passes > 0 && legendEntry('stubs', panel.stubs),
    ),
  )
}
