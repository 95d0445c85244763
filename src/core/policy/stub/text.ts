import type { Config } from '../../config/config.ts'
import { actionsOf, describeCall, errorLines } from '../../log/actions.ts'
import type { Credentials } from '../../log/credentials.ts'
import { isStubText, STUB_PREFIX } from '../../log/message.ts'
import type { Node } from '../../log/node.ts'
import { cite, resultRef } from '../../log/refs.ts'
import { boundary, count, inline } from '../../text/text.ts'

/** About what a stub takes. */
export const STUB_TOKENS = 110

const LINE_CHARS = 160

function lineCount(text: string): number {
  let lines = text.endsWith('\n') ? 0 : 1
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++
  return lines
}

export function isStub(node: Node): boolean {
  return node.rewritten && isStubText(node)
}

/** Whether a line that looks like an error may be one. In what a call showed without failing, it is just text. */
const mayReportErrors = (node: Node): boolean => actionsOf([node]).some(action => action.failed)

/** What stands in for a tool result: what it was, its error lines and last lines as quoted data, and its ref. */
export function stubOf(
  node: Node,
  credentials: Credentials,
  config: Pick<Config, 'stubErrorLines' | 'stubTailLines'>,
): string {
  const { id, text, call } = credentials.redactNode(node)
  const ending = text
    .slice(boundary(text, Math.max(0, text.length - 8000)))
    .split('\n')
    .filter(line => line.trim() !== '')
  const last = config.stubTailLines > 0 ? ending.slice(-config.stubTailLines) : []
  const maxErrors = mayReportErrors(node) ? config.stubErrorLines : 0
  const errors = errorLines(text, maxErrors).filter(line => !last.includes(line))
  const quoted = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map(line => `| ${inline(line, LINE_CHARS)}`)] : []
  const size = `${count(node.text.length, 'character')} in ${count(lineCount(text), 'line')}`
  const what = call ? describeCall(call) : 'a tool'
  return [
    `${STUB_PREFIX} the output of ${what}, ${size}, is out of view]`,
    ...quoted('Error lines:', errors),
    ...quoted('Last lines:', last),
    `context_steady_expand returns it exactly: ${cite(resultRef(id))}`,
  ].join('\n')
}
