/** Scripted models that look at each request, and read whichever file they need and cannot see. */
import { emit } from '../../support/host.ts'
import { sees } from '../../support/in-view.ts'
import { choose, prose, seeded } from '../../support/text.ts'

const range = count => Array.from({ length: count }, (_, at) => at)

/** Writes `count` files of `chars` characters, and gives each one's `{ path, text }`. */
function filesOf({ workspace }, folder, count, chars) {
  return range(count).map(at => {
    const file = { path: `${folder}/part-${at + 1}.md`, text: prose(chars, 1000 + at) }
    workspace.write(file.path, file.text)
    return file
  })
}

/** A model that reads one file a step until all of `files` are in view, and only then gives its next reply. */
function needing(files, replies) {
  const left = [...replies]
  let steps = 0
  return request => {
    const unseen = files.find(file => !sees(request, file.text))
    const reply = unseen ? { calls: [{ name: 'read', args: { file_path: unseen.path } }] } : left.shift()
    return { reasoning: prose(400, 5000 + request.messages.length + ++steps), ...reply }
  }
}

/** The reply that changes the first line of `file`. The old line stays a part of the new one. */
function editOf(file, seed) {
  const [before] = file.text.split('\n')
  const after = `Changed in turn ${seed}: ${before}`
  return { calls: [{ name: 'edit', args: { file_path: file.path, old_string: before, new_string: after } }] }
}

export async function allFilesAtOnce(stage, chat) {
  const files = filesOf(stage, 'spec', 24, 16_000)
  const prompt = 'Compare all 24 parts of the specification with each other, and list the contradictions.'
  await stage.play({ chat, prompt, model: needing(files, [{ text: prose(3000) }]) })
}

export async function sameDocuments(stage, chat) {
  const documents = filesOf(stage, 'contracts', 12, 30_000)
  const random = seeded(1)
  for (const turn of range(60)) {
    const asked = [choose(random, documents), choose(random, documents)]
    const prompt = `How does ${asked[0].path} bear on ${asked[1].path}? ${prose(100, turn)}`
    await stage.play({ chat, prompt, model: needing(asked, [{ text: prose(1200, 100 + turn) }]) })
    await stage.pause(60)
  }
}

export async function tenForks(stage, chat) {
  const files = filesOf(stage, 'src', 17 + 30, 16_000)
  const survey = needing(files.splice(0, 17), [{ text: prose(2000) }])
  await stage.play({ chat, prompt: 'Read the code, and then have subagents review the rest.', model: survey })
  const tasks = []
  for (const at of range(10)) {
    const model = needing(files.splice(0, 3), [{ text: prose(1200, at) }])
    tasks.push({ chat: await stage.host.fork(chat), prompt: `Review share ${at + 1}.`, model })
  }
  await stage.play(...tasks)
}

export async function shortTurns(stage, chat) {
  for (const turn of range(300)) {
    await stage.play({ chat, prompt: prose(200, turn), model: () => ({ text: prose(900, 300 + turn) }) })
    await stage.pause(30)
  }
}

/** Thirty turns of coding. Each needs two new files and one of the turn before, edits one, and runs the tests. */
export const coding =
  ({ pauseSeconds = 30 } = {}) =>
  async (stage, chat) => {
    const files = filesOf(stage, 'src', 61, 10_000)
    for (const turn of range(30)) {
      const needed = files.slice(2 * turn, 2 * turn + 3)
      const replies = [editOf(needed[1], turn), emit({ chars: 4000, seed: turn }), { text: prose(800, 100 + turn) }]
      await stage.play({ chat, prompt: prose(200, 200 + turn), model: needing(needed, replies) })
      await stage.pause(pauseSeconds)
    }
  }

export async function screenshots(stage, chat) {
  let shots = 0
  stage.host.tool('screenshot', () => {
    const name = `page-${++shots}.png`
    const size = { bytes: 600_000, width: 1280, height: 800 }
    const attachment = { attachmentId: `sha256:${shots}`, mediaType: 'image/png', name, ...size }
    return { blocks: [{ type: 'image', attachment }] }
  })
  const pages = filesOf(stage, 'pages', 30, 4000)
  for (const [turn, page] of pages.entries()) {
    const replies = [editOf(page, turn), { calls: [{ name: 'screenshot' }] }, { text: prose(400, turn) }]
    await stage.play({ chat, prompt: `Fix the layout of ${page.path}.`, model: needing([page], replies) })
    await stage.pause(30)
  }
}
