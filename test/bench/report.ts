import { sum } from '../../src/core/conversation/message.ts'

export function table(head, rows) {
  const cells = [head, ...rows].map(row => row.map(String))
  const widths = head.map((_, column) => Math.max(3, ...cells.map(row => row[column].length)))
  const line = row =>
    `| ${row.map((cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]))).join(' | ')} |`
  return [
    line(cells[0]),
    line(widths.map((width, column) => (column === 0 ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`))),
    ...cells.slice(1).map(line),
  ].join('\n')
}

/** One arm's figures on one route, as ratios to native DSH over the same transcripts. */
export function summarise(runs, natives) {
  const ratio = key => sum(runs, run => run[key]) / sum(natives, run => run[key])
  const share = kind =>
    sum(runs, run => run[kind].of) === 0
      ? null
      : 1 - sum(runs, run => run[kind].missed.length) / sum(runs, run => run[kind].of)
  return {
    dollars: sum(runs, run => run.cost),
    cost: ratio('cost'),
    strict: ratio('strict'),
    worst: Math.max(...runs.map((run, at) => run.cost / natives[at].cost)),
    worstMoment: Math.max(
      ...runs.flatMap((run, at) => run.spent.map((spent, step) => spent / natives[at].spent[step])),
    ),
    tokens: ratio('tokens'),
    peak: Math.max(...runs.map(run => run.peak)),
    folds: sum(runs, run => run.folds),
    names: share('names'),
    edits: share('edits'),
    prompts: share('prompts'),
    parts: Object.fromEntries(
      Object.keys(runs[0].parts).map(part => [part, sum(runs, run => run.parts[part]) / sum(natives, run => run.cost)]),
    ),
  }
}

const fixed = value => (value === null ? 'none' : value.toFixed(3))
const thousands = tokens => `${Math.round(tokens / 1000)}k`

const COLUMNS = {
  'Cost $': row => row.dollars.toFixed(4),
  Cost: row => fixed(row.cost),
  Strict: row => fixed(row.strict),
  Worst: row => fixed(row.worst),
  'Worst moment': row => fixed(row.worstMoment),
  Tokens: row => fixed(row.tokens),
  Peak: row => thousands(row.peak),
  Folds: row => row.folds,
  Names: row => fixed(row.names),
  Edits: row => fixed(row.edits),
  Prompts: row => fixed(row.prompts),
}

function figures(title, rows, without = []) {
  const columns = Object.entries(COLUMNS).filter(([name]) => !without.includes(name))
  return table(
    [title, ...columns.map(([name]) => name)],
    Object.entries(rows).map(([name, row]) => [name, ...columns.map(([, cell]) => cell(row))]),
  )
}

export function formatReport({ routes }) {
  const [first, { arms, transcripts }] = Object.entries(routes)[0]
  const subject = arms.ours ? 'ours' : Object.keys(arms).at(-1)
  const saved = arms.native.dollars - arms[subject].dollars
  return [
    'Ratios are to native DSH. The model is scripted, and the last three columns are proxies, not task success.',
    ...Object.entries(routes).flatMap(([route, { arms: rows, chain }]) => [
      figures(`Route: ${route}`, rows),
      ...(chain ? [figures(`Chain: ${route}`, chain, ['Worst'])] : []),
    ]),
    table(
      [`Bill by part: ${first}`, ...Object.keys(arms.native.parts)],
      Object.entries(arms).map(([arm, { parts }]) => [arm, ...Object.values(parts).map(fixed)]),
    ),
    figures(
      `Each transcript: ${subject}, ${first}`,
      Object.fromEntries(
        transcripts.map(({ name, arms: own }, at) => [
          `${at + 1} ${name}, native peak ${thousands(own.native.peak)}`,
          own[subject],
        ]),
      ),
      ['Worst'],
    ),
    `On ${first}, "${subject}" would have ${saved < 0 ? 'cost an extra' : 'saved'} $${Math.abs(saved).toFixed(4)} of $${arms.native.dollars.toFixed(4)}.`,
  ].join('\n\n')
}
