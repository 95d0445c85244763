/** What came into the history that goes, and that the model would not know to look for. */
import { argumentsOf, callsOf, subjectOf } from '../log/actions.ts'
import type { Node } from '../log/node.ts'
import { citeNode, citeText } from '../log/transcript.ts'
import { invokedSkill } from '../log/wording.ts'
import { defang, inline } from '../text/text.ts'
import { bindingLines, nameOfCarried, SEARCH_REACHES_IT } from './carried-text.ts'
import { listOffer, type Material, type Offer } from './material.ts'
import { textsOffer } from './passages.ts'

/** A browser tool can take hundreds of screenshots, and few but the latest are ever looked at again. */
const IMAGES_TOKENS = 500
const NAME_CHARS = 80

/** The latest summary of each other compactor that no longer stands on the surface. */
export function carriedSummaries({ history, kept }: Material): Offer {
  const latest = new Map(history.summaries.map(node => [node.source, node]))
  const gone = [...latest.values()].filter(node => !kept.includes(node) && !node.original)
  return textsOffer(
    gone.map(node => ({
      title: { text: `Summary from an earlier compaction, as of turn ${node.turn} ${citeNode(node)}` },
      turn: node.turn,
      body: () => history.credentials.redact(node.text),
    })),
  )
}

/** The conversations that were mentioned or continued, latest first. What binds stands among the user's words. */
export function otherConversations({ gone }: Material): Offer {
  const latest = new Map(gone.flatMap(node => (node.carried ? [[node.carried.id, node]] : [])))
  return textsOffer(
    [...latest.values()].reverse().map(node => {
      const carried = node.carried!
      const how = carried.binds ? 'This conversation continues' : `In turn ${node.turn} the user mentioned`
      const title = { text: `${how} ${nameOfCarried(carried)} ${citeNode(node)}` }
      return {
        title,
        turn: node.turn,
        body: () => (carried.binds ? SEARCH_REACHES_IT : bindingLines(carried).join('\n')),
      }
    }),
  )
}

export function uploadedFiles({ gone }: Material): Offer {
  const uploads = gone.flatMap(({ turn, uploads: own }) =>
    own.map(upload => ({ turn, line: defang(upload.describe()) })),
  )
  const distinct = [...new Map(uploads.map(upload => [upload.line, upload])).values()]
  return listOffer('Uploaded files, latest first:', 'uploaded file', distinct.reverse(), upload => upload.line)
}

export function loadedSkills({ history, isOutOfView }: Material): Offer {
  const loaded = new Map<string, Node>()
  for (const node of history.log) {
    if (node.source === 'skill-invocation') loaded.set(invokedSkill(node.text) ?? 'a skill', node)
    const calls = node.isError ? [] : callsOf(node).filter(call => /^skill$/i.test(call.tool))
    for (const call of calls) loaded.set(subjectOf(argumentsOf(call)), node)
  }
  const skills = [...loaded]
    .filter(([, node]) => isOutOfView(node))
    .map(([name, node]) => ({ name, node, turn: node.turn }))
  const title = 'Skills loaded earlier. Their text is gone: expand one before you rely on it.'
  return listOffer(title, 'skill', skills.reverse(), ({ name, node }) => {
    return `- ${inline(history.credentials.redact(name), NAME_CHARS)} ${citeNode(node)}`
  })
}

/** Each where it first came, so that one shown again by expand counts once. No tool can make the user's again. */
export function imagesOutOfView({ history, kept, gone }: Material): Offer {
  const met = new Set(kept.flatMap(node => node.images.map(image => image.id)))
  const all = gone.flatMap(node => node.images.map(image => ({ node, image, turn: node.turn })))
  const newestFirst = all.filter(({ image }) => !met.has(image.id) && met.add(image.id)).reverse()
  const { true: users = [], false: others = [] } = Object.groupBy(
    newestFirst,
    ({ node }) => `${node.source === 'user'}`,
  )
  const title = "Images that are out of view: the user's, and then the newest. context_steady_expand shows one again:"
  const offer = listOffer(title, 'image', [...users, ...others], ({ node, image }) => {
    const name = inline(history.credentials.redact(image.name ?? 'an image'), NAME_CHARS)
    const giver = node.source === 'user' ? 'the user' : inline(node.call?.tool ?? node.source, NAME_CHARS)
    return `- ${name} from ${giver}, turn ${node.turn} ${citeText(node, image.at)}`
  })
  return { lines: budget => offer.lines(Math.min(budget, IMAGES_TOKENS)) }
}
