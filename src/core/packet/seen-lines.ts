/** Whether the model has seen or written a line of a file. It goes by the line's text, wherever that now stands. */
import { editsOf, patchOf, pick } from '../log/actions.ts'
import type { Action, Edit } from '../log/actions.ts'
import { LINE_NUMBER } from '../log/wording.ts'
import { actionOf } from '../log/work.ts'
import type { Done } from '../log/work.ts'

/** So many of the latest calls on a file are looked through, which bounds the time that a fold takes. */
const MAX_CALLS = 60

/** The changes that a call made, each as the text before and after. */
export function changesOf({ tool, args, effect }: Action): Edit[] {
  if (effect === 'read') return []
  const written =
    pick(args, ['content', 'file_text']) ?? (args.command === 'insert' ? pick(args, ['new_str']) : undefined)
  if (written !== undefined) return [{ before: '', after: written }]
  return [...editsOf(args), ...patchOf(tool, args).flatMap(file => file.hunks)]
}

/** An edit may start or end inside a line. These turn such a line back into the one that was there. */
function undoingsOf({ before, after }: Edit): Edit[] {
  const [was, is] = [before, after].map(text => text.split('\n').map(line => line.trim())) as [string[], string[]]
  const ends = [0, -1].map(at => ({ before: was.at(at)!, after: is.at(at)! }))
  return ends.filter(end => end.before !== '' && end.after !== '')
}

export function seenIn(calls: readonly Done[]): (line: string) => boolean {
  const actions = calls.slice(-MAX_CALLS).map(actionOf)
  // Of what a program read or wrote, the model saw only what the program returned.
  const changes = actions.filter(action => !action.inProgram).flatMap(changesOf)
  const outputs = actions.flatMap(({ node }) => [node.text, node.text.replace(LINE_NUMBER, '')])
  const texts = [...outputs, ...changes.flatMap(({ before, after }) => [before, after])]
  const seen = new Set(texts.flatMap(text => text.split('\n').map(line => line.trim())))
  const undoings = changes.flatMap(undoingsOf).reverse()
  return line => {
    let earlier = line.trim()
    for (const { before, after } of undoings) {
      if (seen.has(earlier)) return true
      earlier = earlier.replaceAll(after, () => before)
    }
    return seen.has(earlier)
  }
}
