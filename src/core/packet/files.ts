/** The files that were changed and read, and the latest commands, each with a ref. */
import { describeAction } from '../log/actions.ts'
import type { History } from '../log/history.ts'
import { citeCall, citeNode } from '../log/transcript.ts'
import { actionOf } from '../log/work.ts'
import type { FileUse } from '../log/work.ts'
import { inline } from '../text/text.ts'
import { listOffer } from './material.ts'
import type { Material, Offer } from './material.ts'

const PATH_CHARS = 300
/** Earlier commands are what the digests are for. */
const RECENT_COMMANDS = 8

/** A relative path from an earlier working directory would now name another file. */
export function shownPath({ credentials, cwd }: History, use: FileUse): string {
  return inline(credentials.redact(use.cwd === cwd ? use.path : use.file), PATH_CHARS)
}

/** Such as `1-40, 90-120`. */
function rangesOf({ lines }: FileUse): string {
  const ranges: [number, number][] = []
  for (const [first, last] of lines.toSorted((a, b) => a[0] - b[0])) {
    const open = ranges.at(-1)
    if (open && first <= open[1] + 1) open[1] = Math.max(open[1], last)
    else ranges.push([first, last])
  }
  return ranges.map(range => range.join('-')).join(', ')
}

export function changedFiles({ history }: Material): Offer {
  const changed = [...history.work.files.values()].flatMap(use =>
    use.change ? [{ use, ...use.change, turn: use.change.node.turn }] : [],
  )
  const latestFirst = changed.sort((a, b) => b.node.index - a.node.index)
  const title = 'Files that you changed with file tools, latest first. Each ref leads to the last change:'
  return listOffer(title, 'changed file', latestFirst, ({ use, node, deleted }) => {
    return `- ${deleted ? 'deleted' : 'changed'} ${shownPath(history, use)} ${citeCall(history.log, node)}`
  })
}

export function readFiles({ history, isOutOfView }: Material): Offer {
  const uses = [...history.work.files.values()].filter(use => !use.change && isOutOfView(use.read!.node))
  const read = uses.reverse().map(use => ({ use, turn: use.read!.node.turn }))
  return listOffer('Files that you only read, latest first:', 'read file', read, ({ use }) => {
    const lines = use.lines.length > 0 ? `, lines ${rangesOf(use)}` : ''
    return `- read ${shownPath(history, use)}${lines} ${citeNode(use.read!.node)}`
  })
}

export function recentCommands({ history, kept }: Material): Offer {
  const staying = new Set(kept.map(node => node.index))
  const gone = history.work.commands.filter(({ node }) => !staying.has(node.index)).slice(-RECENT_COMMANDS)
  const commands = gone.reverse().map(done => ({ ...done, turn: done.node.turn }))
  return listOffer(
    'Your last commands, latest first. Each ref leads to the output:',
    'command',
    commands,
    ({ node, callId, turn }) => {
      const { failed } = actionOf({ node, callId })
      // Only the call is quoted, so its output need not be searched for credentials.
      const action = actionOf({ node: history.credentials.redactNode({ ...node, text: '' }), callId })
      return `- ${describeAction(action)}${failed ? ' failed' : ''} in turn ${turn} ${citeNode(node)}`
    },
  )
}
