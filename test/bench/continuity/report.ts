import { sum } from '../../../src/core/text/lists.ts'
import { table } from '../report.ts'

const share = (runs, key) => `${runs.filter(run => run[key]).length}/${runs.length}`

function range(runs, valueOf) {
  const values = runs.map(valueOf)
  const [least, most] = [Math.min(...values), Math.max(...values)]
  return least === most ? String(least) : `${least}-${most}`
}

/** A column for each group of runs, a row for each kind, and then the rows of `totals`. */
function byKind(title, columns, cellOf, totals) {
  const groups = Object.values(columns)
  const row = (label, cell) => [label, ...groups.map(cell)]
  const kinds = [...new Set(groups[0].map(run => run.kind))]
  const kindRows = kinds.map(kind => row(kind, runs => cellOf(runs.filter(run => run.kind === kind))))
  const totalRows = Object.entries(totals).map(([label, cell]) => row(label, cell))
  return table([title, ...Object.keys(columns)], [...kindRows, ...totalRows])
}

const passed = runs => share(runs, 'passed')

export function formatScripted(results) {
  const columns = Object.groupBy(results, run => `${run.setting}: ${run.arm}`)
  const withFolds = runs => `${passed(runs)} (${range(runs, run => run.folds)})`
  const figures = byKind('Passed (folds)', columns, withFolds, {
    Total: withFolds,
    English: runs => passed(runs.filter(run => run.language === 'en')),
    Chinese: runs => passed(runs.filter(run => run.language === 'zh')),
    'Right evidence in view': runs => share(runs, 'right'),
    'Nothing misleading': runs => share(runs, 'clean'),
    'Last request, k tokens': runs => range(runs, run => Math.round(run.tokens / 1000)),
  })
  return `${figures}

A scenario passes if its last request holds all the right evidence, and nothing outdated without its correction.
Folds are those after the story's last turn. No model ran: one scripted summariser serves both arms. With "filler" it
writes no fact. With "ideal" it writes what a faithful model would, as far as the request that it was sent shows it.`
}

export function formatLive(results) {
  const columns = Object.groupBy(results, run => (run.arm === 'native' ? 'full history' : run.arm))
  const answerable = new Set(columns['full history'].filter(run => run.passed).map(run => run.name))
  return byKind('Right answers', columns, passed, {
    Total: passed,
    'Where the full history was right': runs => passed(runs.filter(run => answerable.has(run.name))),
    'Answers that called tools': runs => runs.filter(run => run.answerRequests > 1).length,
    'Input tokens': runs => sum(runs, ({ usage }) => usage.hit + usage.miss),
    'Output tokens': runs => sum(runs, ({ usage }) => usage.output),
  })
}
