import { DatabaseSync } from 'node:sqlite'
import { endOfPassage } from '../../../src/core/search/passages.ts'
import { termsOfWord } from '../../../src/core/text/terms.ts'

/** FTS5 does not split Chinese, so it is given the same pairs of characters that we use. */
function spaced(text) {
  return text.replace(/[\u3400-\u9fff]{2,}/g, run => ` ${termsOfWord(run).join(' ')} `)
}

export const messagesOf = records =>
  records.map(({ reasoning, text, calls = [] }) => [reasoning, text, ...calls.map(call => call.arguments)].join('\n'))

export function passagesOf(text) {
  const passages = []
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = endOfPassage(text, from)
    passages.push(text.slice(from, to))
  }
  return passages
}

/** SQLite FTS5's BM25 over `texts`, as a function from a question to the best eight. */
export function fts5(texts) {
  const database = new DatabaseSync(':memory:')
  database.exec('create virtual table texts using fts5(body)')
  const insert = database.prepare('insert into texts (rowid, body) values (?, ?)')
  texts.forEach((text, at) => insert.run(at, spaced(text)))
  const select = database.prepare('select rowid from texts where texts match ? order by rank limit 8')
  return question => {
    const words = spaced(question).match(/[\p{L}\p{N}]+/gu) ?? ['']
    return select.all(words.map(word => `"${word}"`).join(' OR ')).map(row => texts[row.rowid])
  }
}
