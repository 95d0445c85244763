/**
 * What the next steps need word for word: what the latest digests ask for, or else what lies around the latest edits.
 */
import { describeCall, resolvePath } from '../log/actions.ts'
import { exposesFile, namesCredentialFile } from '../log/credential-files.ts'
import { citeNode } from '../log/transcript.ts'
import { actionOf } from '../log/work.ts'
import type { FileUse } from '../log/work.ts'
import type { Notebook } from '../notes/items.ts'
import { lineCost } from '../text/estimate.ts'
import { sum } from '../text/lists.ts'
import { count, fence, imitates } from '../text/text.ts'
import { shownPath } from './files.ts'
import { firstThatFit } from './material.ts'
import type { Material, Offer } from './material.ts'
import { textsOffer } from './passages.ts'
import { changesOf, seenIn } from './seen-lines.ts'

const TITLE = 'File text as it stood when this packet was made, with line numbers. ⋮ marks a gap:'

/** Every request pays for this text. What a digest has asked for may take more than what is only a guess. */
const MAX_TOKENS = { needed: 8000, guessed: 1500 }
/** The guess: so many lines on each side of the latest changes to the files that were changed last. */
const AROUND = { lines: 8, changes: 4, files: 3 }

const NEED = /^["'`\s]*(.+?)(?::L?(\d+)(?:\s*[-–]\s*L?(\d+))?)?["'`\s]*$/

type Range = readonly [first: number, last: number]

/** By file, in the order of their claims: the ranges that are asked for, or none where the latest changes are meant. */
function wantedFiles({ history, ledger }: Notebook): Map<FileUse, Range[]> {
  const { files } = history.work
  const wanted = new Map<FileUse, Range[]>()
  for (const need of ledger.needs) {
    const [, path = '', first, last] = NEED.exec(need) ?? []
    const namesake = [...files.values()].findLast(use => use.file.replaceAll('\\', '/').endsWith(`/${path}`))
    const use = files.get(resolvePath(history.cwd, path)) ?? namesake
    if (use) {
      wanted.set(use, [...(wanted.get(use) ?? []), first ? [Number(first), Number(last ?? first)] : [1, Infinity]])
    }
  }
  const changed = [...files.values()].filter(use => use.change?.deleted === false)
  const latest = changed.sort((a, b) => b.change!.node.index - a.change!.node.index).slice(0, AROUND.files)
  const all = wanted.size > 0 ? [...wanted] : latest.map((use): [FileUse, Range[]] => [use, []])
  // A patch may have moved one to another name.
  const holdsCredentials = ({ file, calls }: FileUse): boolean =>
    namesCredentialFile(file) || exposesFile(actionOf(calls[0]!).args, 'output')
  return new Map(all.filter(([use]) => !holdsCredentials(use)))
}

/** The files whose text a packet would like. A file of credentials is never among them. */
export function filesToRead(notebook: Notebook): string[] {
  return [...wantedFiles(notebook).keys()].map(use => use.file)
}

function aroundChanges({ calls }: FileUse, text: string): Range[] {
  const changes = calls.slice(-AROUND.changes).map(actionOf).flatMap(changesOf).reverse()
  return changes.flatMap(({ after }): Range[] => {
    const changed = after.replaceAll('\r\n', '\n').trim()
    const at = changed === '' ? -1 : text.indexOf(changed)
    const first = text.slice(0, at).split('\n').length
    return at < 0 ? [] : [[first - AROUND.lines, first + changed.split('\n').length - 1 + AROUND.lines]]
  })
}

/** By number, the lines in `ranges` that may be shown, in the order of their claims. */
function showable(
  { history, isOutOfView }: Material,
  use: FileUse,
  text: string,
  ranges: readonly Range[],
): Map<number, string> {
  const lines = text.replace(/\n$/, '').split('\n')
  const wasSeen = seenIn(use.calls)
  const isInView = seenIn(use.calls.filter(({ node }) => !isOutOfView(node)))
  const shown = new Map<number, string>()
  for (const [from, to] of ranges) {
    const first = Math.max(1, from)
    const stretch = lines.slice(first - 1, to)
    // Blank lines and lone brackets stand anywhere, so they show neither that a stretch was seen nor that it is gone.
    if (!stretch.some(line => /[\p{L}\p{N}]/u.test(line) && wasSeen(line) && !isInView(line))) continue
    const redacted = history.credentials.redact(stretch.join('\n')).split('\n')
    stretch.forEach((line, at) => {
      if (wasSeen(line) && line === redacted[at] && !imitates(line)) shown.set(first + at, `${first + at}: ${line}`)
    })
  }
  return shown
}

function excerptOf(lines: readonly (readonly [number, string])[]): string {
  const inOrder = lines.toSorted(([a], [b]) => a - b)
  return fence(
    inOrder.map(([number, line], at) => (at > 0 && inOrder[at - 1]![0] < number - 1 ? `⋮\n${line}` : line)).join('\n'),
  )
}

export function fileText(material: Material): Offer {
  const wanted = [...wantedFiles(material)]
  const isAsked = wanted.some(([, ranges]) => ranges.length > 0)
  const files = wanted.map(([use, ranges]) => {
    const text = material.disk
      .get(use.file)
      ?.replace(/^\uFEFF/, '')
      .replaceAll('\r\n', '\n')
    const lines =
      text === undefined ? [] : [...showable(material, use, text, isAsked ? ranges : aroundChanges(use, text))]
    return { title: `From ${shownPath(material.history, use)}`, lines }
  })
  return {
    lines(budget) {
      let left = Math.min(budget, isAsked ? MAX_TOKENS.needed : MAX_TOKENS.guessed) - lineCost(TITLE)
      const excerpts = files.flatMap(({ title, lines }) => {
        const fitting = firstThatFit(lines, left - lineCost(title), ([, line]) => lineCost(line))
        if (fitting.length === 0 && (!isAsked || lines.length === 0)) return []
        const missing = lines.length - fitting.length
        const cut = missing > 0 ? [`(${count(missing, 'more line')} did not fit: read the file.)`] : []
        const excerpt = [title, ...(fitting.length > 0 ? [excerptOf(fitting)] : []), ...cut]
        left -= sum(excerpt, lineCost)
        return excerpt
      })
      return excerpts.length > 0 ? [TITLE, ...excerpts] : []
    },
  }
}

/** The results that the latest digests ask for by the id of their call. */
export function neededResults({ history, ledger, isOutOfView }: Material): Offer {
  const ids = new Set(ledger.needs.map(need => NEED.exec(need)?.[1]))
  const results = history.log.filter(node => node.call && ids.has(node.callId) && isOutOfView(node))
  const offer = textsOffer(
    results.reverse().map(result => {
      const node = history.credentials.redactNode(result)
      const title = { text: `The output of ${describeCall(node.call!)} in turn ${node.turn} ${citeNode(node)}` }
      return { title, turn: node.turn, body: () => node.text }
    }),
  )
  return { lines: budget => offer.lines(Math.min(budget, MAX_TOKENS.needed)) }
}
