import { sum } from '../../src/core/text/lists.ts'

export function table(head, rows) {
  const cells = [head, ...rows].map(row => row.map(String))
  const widths = head.map((_, column) => Math.max(3, ...cells.map(row => row[column].length)))
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]))
  const rule = widths.map((width, column) => (column === 0 ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`))
  return [cells[0], rule, ...cells.slice(1)].map(row => `| ${row.map(pad).join(' | ')} |`).join('\n')
}

/** A conversation counts as dearer if it costs more than this many times what native DSH does. */
const DEARER_RATIO = 1.02

/** One arm's figures on one route, as ratios to native DSH over the same transcripts. */
export function summarise(runs, natives) {
  const ratio = key => sum(runs, run => run[key]) / sum(natives, run => run[key])
  const share = kind =>
    sum(runs, run => run[kind].of) === 0
      ? null
      : 1 - sum(runs, run => run[kind].missed.length) / sum(runs, run => run[kind].of)
  const costRatios = runs.map((run, at) => run.cost / natives[at].cost)
  return {
    dollars: sum(runs, run => run.cost),
    cost: ratio('cost'),
    strict: ratio('strict'),
    worst: Math.max(...costRatios),
    dearer: costRatios.filter(cost => cost > DEARER_RATIO).length,
    worstMoment: Math.max(
      ...runs.map((run, at) => Math.max(...run.spent.map((spent, step) => spent / natives[at].spent[step]))),
    ),
    waiting: sum(runs, run => run.waiting ?? 0),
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
  Dearer: row => row.dearer,
  'Worst moment': row => fixed(row.worstMoment),
  Waiting: row => `${Math.round(row.waiting).toLocaleString('en-US')} s`,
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

/** These compare conversations, so they say nothing new about a single one. */
const ACROSS_CONVERSATIONS = ['Worst', 'Dearer']

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`

/** A paragraph for each kind of input that was left out. */
function formatSkipped({ empty, repeated, unusable }) {
  const paragraphs = []
  if (empty.length > 0) paragraphs.push(`Skipped ${counted(empty.length, 'empty conversation')}.`)
  if (repeated.length > 0) paragraphs.push(`Skipped ${counted(repeated.length, 'older or repeated log')}.`)
  if (unusable.length > 0) {
    const heading = `Skipped ${counted(unusable.length, 'file')} that could not be used:`
    paragraphs.push([heading, ...unusable.map(cause => `- ${cause}`)].join('\n'))
  }
  return paragraphs
}

function formatSaving(route, subject, { arms, transcripts }) {
  const bill = arms.native.dollars
  const saved = bill - arms[subject].dollars
  const outcome = `${saved < 0 ? 'cost an extra' : 'saved'} $${Math.abs(saved).toFixed(4)} of $${bill.toFixed(4)}`
  return `On ${route}, "${subject}" would have ${outcome}, over ${counted(transcripts.length, 'conversation')}.`
}

export function formatReport({ routes, skipped }) {
  const [first, { arms, transcripts }] = Object.entries(routes)[0]
  const subject = arms.ours ? 'ours' : Object.keys(arms).at(-1)
  const each = transcripts.map(({ name, arms: own }, at) => [
    `${at + 1} ${name}, native peak ${thousands(own.native.peak)}`,
    own[subject],
  ])
  if (each.length > 1) each.push(['Total', arms[subject]])
  return [
    'Ratios are to native DSH. The model is scripted, and the last three columns are proxies, not task success.',
    ...Object.entries(routes).flatMap(([route, { arms: rows, chain }]) => [
      figures(`Route: ${route}`, rows),
      ...(chain ? [figures(`Chain: ${route}`, chain, ACROSS_CONVERSATIONS)] : []),
    ]),
    table(
      [`Bill by part: ${first}`, ...Object.keys(arms.native.parts)],
      Object.entries(arms).map(([arm, { parts }]) => [arm, ...Object.values(parts).map(fixed)]),
    ),
    figures(`Each transcript: ${subject}, ${first}`, Object.fromEntries(each), ACROSS_CONVERSATIONS),
    ...formatSkipped(skipped),
    formatSaving(first, subject, routes[first]),
  ].join('\n\n')
}
