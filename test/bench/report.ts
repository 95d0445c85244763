import { sum } from './sum.ts'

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
  const prompts = sum(runs, run => run.prompts.of)
  const extraSteps = sum(runs, run => run.extraSteps)
  const packets = runs.flatMap(run => run.packets)
  const costRatios = runs.map((run, at) => run.cost / natives[at].cost)
  return {
    dollars: sum(runs, run => run.cost),
    cost: ratio('cost'),
    replayed: ratio('replayed'),
    strict: ratio('strict'),
    worst: Math.max(...costRatios),
    dearer: costRatios.filter(cost => cost > DEARER_RATIO).length,
    waiting: sum(runs, run => run.waiting ?? 0),
    tokens: ratio('tokens'),
    peak: Math.max(...runs.map(run => run.peak)),
    folds: sum(runs, run => run.folds),
    packet: packets.length === 0 ? null : sum(packets, tokens => tokens) / packets.length,
    extraSteps,
    extraShare: extraSteps / sum(runs, run => run.sizes.length),
    prompts: prompts === 0 ? null : 1 - sum(runs, run => run.prompts.missed.length) / prompts,
    parts: Object.fromEntries(
      Object.keys(runs[0].parts).map(part => [part, sum(runs, run => run.parts[part]) / sum(natives, run => run.cost)]),
    ),
  }
}

const fixed = value => (value === null ? 'none' : value.toFixed(3))
const percent = share => `${(100 * share).toFixed(1)}%`
export const thousands = tokens => `${Math.round(tokens / 1000)}k`
export const seconds = count => `${Math.round(count).toLocaleString('en-US')} s`

const COLUMNS = {
  'Cost $': row => row.dollars.toFixed(4),
  Cost: row => fixed(row.cost),
  'As replayed': row => fixed(row.replayed),
  Strict: row => fixed(row.strict),
  Worst: row => fixed(row.worst),
  Dearer: row => row.dearer,
  Waiting: row => seconds(row.waiting),
  Tokens: row => fixed(row.tokens),
  Peak: row => thousands(row.peak),
  Folds: row => row.folds,
  Packet: row => (row.packet === null ? 'none' : Math.round(row.packet).toLocaleString('en-US')),
  'Extra steps': row => `${row.extraSteps} (${percent(row.extraShare)})`,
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
  const who = subject === 'ours' ? 'the plugin' : `"${subject}"`
  const amount = `$${Math.abs(saved).toFixed(4)} (${percent(Math.abs(saved) / bill)})`
  const outcome = saved < 0 ? `cost ${amount} more than` : `saved ${amount} of`
  const over = counted(transcripts.length, 'conversation')
  return `At ${route} prices, ${who} would have ${outcome} the $${bill.toFixed(4)} that DSH alone costs, over ${over}.`
}

/** The saving comes first, then each conversation, then the arms side by side. */
export function formatReport({ routes, skipped }) {
  const [first, { arms, transcripts }] = Object.entries(routes)[0]
  const subject = arms.ours ? 'ours' : Object.keys(arms).at(-1)
  const each = transcripts.map(({ name, arms: own }, at) => [`${at + 1} ${name}`, own[subject]])
  if (each.length > 1) each.push(['Total', arms[subject]])
  return [
    Object.entries(routes)
      .map(([route, results]) => formatSaving(route, subject, results))
      .join('\n'),
    ...formatSkipped(skipped),
    'Ratios are to DSH alone, the arm "native". Cost includes what a real model reads again after a fold.\n' +
      'The model is scripted, so nothing here measures task success. BENCHMARK.md explains each column.',
    figures(`Each conversation: ${subject}, ${first}`, Object.fromEntries(each), ACROSS_CONVERSATIONS),
    ...Object.entries(routes).flatMap(([route, { arms: rows, chain }]) => [
      figures(`Route: ${route}`, rows),
      ...(chain ? [figures(`Chain: ${route}`, chain, ACROSS_CONVERSATIONS)] : []),
    ]),
    table(
      [`Bill by part: ${first}`, ...Object.keys(arms.native.parts)],
      Object.entries(arms).map(([arm, { parts }]) => [arm, ...Object.values(parts).map(fixed)]),
    ),
  ].join('\n\n')
}
