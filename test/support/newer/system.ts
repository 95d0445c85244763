import { randomUUID } from 'node:crypto'
import { renderPrompt } from '@deepseek-ai/dsh-system-prompt'
import { systemMessage, upgradeMessage } from './migrate.ts'

/** How the newer hosts keep the system prompt in the log. None of their replaces has a shadow price. */

const nodesOf = session =>
  session.surface.nodes.map(seq => session.log[seq]).filter(event => event.type === 'system/message')

const messageWith = (session, text) => upgradeMessage(systemMessage(randomUUID(), text), session.format)

function write(session, position, message, over) {
  const intent = over
    ? { surfaceOp: { op: 'replace', startSeq: over.seq, endSeq: over.seq }, sourceEventSeqs: [over.seq] }
    : { surfaceOp: 'append' }
  session.append('system/message', { ...position, message }, intent)
}

/** A changed prompt is appended. After a replace the head takes the current one, and later nodes are emptied. */
export function writeCollapsed(session, position, assembly, replaced) {
  const prompt = renderPrompt(assembly)
  const textOf = event => event?.data.message.content[0]?.text ?? ''
  const nodes = nodesOf(session)
  if (!replaced || nodes.length === 0) {
    if (textOf(nodes.findLast(textOf)) !== prompt) write(session, position, messageWith(session, prompt))
    return
  }
  for (const [at, node] of nodes.entries()) {
    const text = at === 0 ? prompt : ''
    if (textOf(node) !== text) write(session, position, messageWith(session, text), node)
  }
}

/** @param changes - pairs of a section's name and its text, which is empty for one that is retired. */
function deltaOf(session, changes, reset) {
  const content = changes.map(([name, text]) => ({ type: 'text', text: text || `The section ${name} is retired.` }))
  const sections = changes.map(([name, text], contentIndex) => ({
    name,
    contentIndex,
    ...(!text && { state: 'retired' }),
  }))
  const message = messageWith(session, '')
  return { ...message, content, source: { ...message.source, sections, reset } }
}

function loggedSections(nodes) {
  const logged = new Map()
  for (const { source, content } of nodes.map(node => node.data.message)) {
    for (const { name, contentIndex, state } of source.sections) {
      if (state === 'retired') logged.delete(name)
      else logged.set(name, content[contentIndex].text)
    }
  }
  return logged
}

/** Changed sections are appended, and stay through any replace. Only a native summary has the prompt written afresh. */
export function writeDeltas(session, position, assembly) {
  const rendered = assembly.sections.map(each => [each.name, renderPrompt({ ...assembly, sections: [each] })])
  const current = new Map(rendered.filter(([, text]) => text))
  const nodes = nodesOf(session)
  const [head, ...later] = nodes
  const summarised = head && session.latestSeq('compaction/summary') > head.seq
  if (!head || summarised || nodes.some(node => !node.data.message.source.sections)) {
    for (const node of later) write(session, position, deltaOf(session, [], false), node)
    write(session, position, deltaOf(session, [...current], true), head)
    return
  }
  const logged = loggedSections(nodes)
  const changes = [...new Set([...logged.keys(), ...current.keys()])]
    .filter(name => logged.get(name) !== current.get(name))
    .map(name => [name, current.get(name) ?? ''])
  if (changes.length > 0) write(session, position, deltaOf(session, changes, false))
}
