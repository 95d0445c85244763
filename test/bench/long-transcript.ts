import { choose, filler, prose, seeded } from '../support/text.ts'

const NOUNS =
  'user order cache token route queue index batch report config stream worker ledger bucket schema cursor'.split(' ')
const VERBS = 'load save parse merge check build flush apply resolve format'.split(' ')
const capital = word => word[0].toUpperCase() + word.slice(1)

/** An agent at work on a made-up code base: it searches, reads, edits what it read, and runs tests. */
function coding({ seed, turns }) {
  const random = seeded(seed)
  const whole = (least, most) => least + Math.floor(random() * (most - least + 1))
  const name = () => choose(random, VERBS) + capital(choose(random, NOUNS)) + capital(choose(random, NOUNS))
  const statement = () =>
    `  const ${choose(random, NOUNS)}${whole(1, 99)} = await ${name()}(${choose(random, NOUNS)}, ${whole(1, 999)})`
  const files = NOUNS.flatMap(folder =>
    VERBS.slice(0, 3).map(verb => ({
      path: `src/${folder}/${verb}-${folder}.ts`,
      lines: Array.from({ length: whole(8, 40) }, () => [
        `export async function ${name()}() {`,
        ...Array.from({ length: whole(2, 8) }, statement),
        '}',
        '',
      ]).flat(),
    })),
  )

  const records = []
  let t = Date.UTC(2026, 0, 5)
  const add = record => records.push({ t: (t += whole(2, 12) * 1000), ...record })
  const call = (tool, args, text) => {
    const id = `g${seed}-${records.length}`
    add({ role: 'assistant', text: '', calls: [{ id, name: tool, arguments: JSON.stringify(args) }] })
    add({ role: 'tool', id, text, isError: false })
  }
  let focus = []
  for (let turn = 0; turn < turns; turn++) {
    t += choose(random, [1, 1, 1, 2, 3, 12]) * 60_000
    add({ role: 'user', text: prose(whole(30, 260), records.length) })
    const fresh = Array.from({ length: whole(1, 3) }, () => choose(random, files))
    const query = name().slice(0, -3)
    call(
      'grep',
      { pattern: query },
      files
        .flatMap(({ path, lines }) => lines.filter(line => line.includes(query)).map(line => `${path}:${line}`))
        .join('\n') || 'No matches',
    )
    for (const { path, lines } of fresh) {
      call('read', { file_path: path }, lines.map((line, at) => `${at + 1}: ${line}`).join('\n'))
    }
    for (let edits = whole(1, 6); edits > 0; edits--) {
      // Now and then it goes back to a file of the turn before without reading it again.
      const { path, lines } = choose(random, focus.length > 0 && random() < 0.1 ? focus : fresh)
      const at = choose(
        random,
        lines.flatMap((line, index) => (line.startsWith('  const') ? [index] : [])),
      )
      const after = statement()
      call('edit', { file_path: path, old_string: lines[at], new_string: after }, 'The file has been updated.')
      lines[at] = after
      if (random() < 0.5) {
        call(
          'bash',
          { command: `npm test -- ${path}` },
          Array.from({ length: whole(4, 40) }, () => `ok ${filler(6, whole(1, 9999))}`).join('\n'),
        )
      }
    }
    focus = fresh
    add({ role: 'assistant', text: prose(whole(150, 900), records.length) })
  }
  return records
}

/** A coding transcript of `steps` steps. The speed figures are measured on it, so a change here moves them. */
export function longTranscript(steps) {
  const records = coding({ seed: 4, turns: Math.ceil(steps / 7) })
  let seen = 0
  return records.slice(
    0,
    records.findIndex(record => record.role === 'assistant' && ++seen > steps),
  )
}
