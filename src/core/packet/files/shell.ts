/** One simple command of a bash or PowerShell script. */
export interface Command {
  readonly words: string[]
  /** The files that its output is redirected to. */
  readonly outputs: string[]
  /** Whether it takes the output of the one before. */
  readonly piped?: boolean
}

/** Every alternative ends where it cannot go on, with nothing to backtrack into, so a scan is linear. */
const TOKEN =
  /#.*|[\d*&]?>>?(?:&[\d-]|\|)?|<<?<?-?|[\n;|&()`]|(?:'[^']*'?|"(?:\\[^]?|[^"\\])*"?|\\[^]?|[^\s;|&()`<>'"\\])+/g
const SEPARATOR = /^[\n;|&()`]$/
const REDIRECT = /^[\d*&]?>>?\|?$/
const NO_FILE = /^(?:\/dev\/\w+|\$null|nul)$/i
const SUBSTITUTION = /\$\(([^()]*)/g
const CLOSED_QUOTES = /'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]/g
/** Stands for a part of a script that we could not read, and so may do anything. */
const UNREADABLE = '?'

/** The body of a here-document is data. A program that runs it is judged by its own name. */
function withoutHereDocuments(script: string): string {
  let end: string | undefined
  const lines = script.split('\n').filter(line => {
    const inside = end !== undefined
    if (!inside) end = /(?<!<)<<-? ?['"]?([A-Za-z_]\w*)/.exec(line)?.[1]
    else if (line.trim() === end) end = undefined
    return !inside && !line.trimStart().startsWith('#')
  })
  if (end !== undefined) lines.push(UNREADABLE)
  return lines.join('\n').replaceAll('\\\n', ' ')
}

function parse(script: string): Command[] {
  const commands: Command[] = [{ words: [], outputs: [] }]
  const substituted: Command[] = []
  let previous = ''
  for (const [token] of script.matchAll(TOKEN)) {
    if (token.startsWith('#')) continue
    if (/['"]/.test(token.replace(CLOSED_QUOTES, ''))) substituted.push({ words: [UNREADABLE], outputs: [] })
    const { words, outputs } = commands.at(-1)!
    const word = token.replace(/['"]/g, '')
    if (SEPARATOR.test(token)) commands.push({ words: [], outputs: [], piped: token === '|' })
    else if (REDIRECT.test(previous)) outputs.push(...(NO_FILE.test(word) ? [] : [word]))
    else if (!/^[\d*&]?[<>]/.test(token)) words.push(word)
    if (!token.startsWith("'")) {
      for (const [, inner] of token.matchAll(SUBSTITUTION)) substituted.push(...parse(inner!))
    }
    previous = token
  }
  return [...commands, ...substituted].filter(({ words, outputs }) => words.length + outputs.length > 0)
}

/** The commands in `script`, with those that it substitutes into others. Quotes are taken off their words. */
export function commandsOf(script: string): Command[] {
  return parse(withoutHereDocuments(script))
}
