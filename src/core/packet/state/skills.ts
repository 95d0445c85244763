import { subjectOf } from '../../log/actions.ts'
import type { Node } from '../../log/history.ts'
import { citeNode } from '../../log/transcript.ts'
import { invokedSkill } from '../../log/wording.ts'
import { inline } from '../../text/text.ts'
import { listOffer } from '../material.ts'
import type { Material, Offer } from '../material.ts'
import { SKILL_TOOL } from '../work.ts'

const NAME_CHARS = 80

export function loadedSkills({ work: { log, actions, stays } }: Material): Offer {
  const loaded = new Map<string, Node>()
  for (const node of log.filter(each => each.source === 'skill-invocation')) {
    loaded.set(invokedSkill(node.text) ?? 'a skill', node)
  }
  for (const { tool, args, failed, node } of actions) {
    if (SKILL_TOOL.test(tool) && !failed) loaded.set(subjectOf(args), node)
  }
  const gone = [...loaded].filter(([, node]) => !stays(node)).reverse()
  const lines = gone.map(([name, node]) => {
    const ref = citeNode(log, node)
    return `- ${inline(name, NAME_CHARS)} ${ref}`
  })
  return listOffer('Skills loaded earlier. Their text is gone: expand one before you rely on it.', lines)
}
