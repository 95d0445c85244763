/** One simple command of a bash or PowerShell script. */
export interface Command {
  readonly words: string[]
  /** The files that its output is redirected to. */
  readonly outputs: string[]
}

/** Every alternative ends where it cannot go on, with nothing to backtrack into, so a scan is linear. */
const TOKEN =
  /[\d*&]?>>?(?:&[\d-]|\|)?|<<?<?-?|[\n;|&()`]|(?:'[^']*'?|"(?:\\[^]?|[^"\\])*"?|\\[^]?|[^\s;|&()`<>'"\\])+/g
const SEPARATOR = /^[\n;|&()`]$/
const REDIRECT = /^[\d*&]?>>?\|?$/
const NO_FILE = /^(?:\/dev\/\w+|\$null|nul)$/i
const SUBSTITUTION = /\$\(([^()]*)/g

/** The body of a here-document is data. A program that runs it is judged by its own name. */
function withoutHereDocuments(script: string): string {
  let end: string | undefined
  const lines = script.split('\n').filter(line => {
    const inside = end !== undefined
    if (!inside) end = /(?<!<)<<-? ?['"]?([A-Za-z_]\w*)/.exec(line)?.[1]
    else if (line.trim() === end) end = undefined
    return !inside && !line.trimStart().startsWith('#')
  })
  return lines.join('\n').replaceAll('\\\n', ' ')
}

/** The commands in `script`, with those that it substitutes into others. Quotes are taken off their words. */
export function commandsOf(script: string): Command[] {
  const commands: Command[] = [{ words: [], outputs: [] }]
  const substituted: Command[] = []
  let previous = ''
  for (const [token] of withoutHereDocuments(script).matchAll(TOKEN)) {
    const { words, outputs } = commands.at(-1)!
    const word = token.replace(/['"]/g, '')
    if (SEPARATOR.test(token)) commands.push({ words: [], outputs: [] })
    else if (REDIRECT.test(previous)) outputs.push(...(NO_FILE.test(word) ? [] : [word]))
    else if (!/^[\d*&]?[<>]/.test(token)) words.push(word)
    if (!token.startsWith("'")) {
      for (const [, inner] of token.matchAll(SUBSTITUTION)) substituted.push(...commandsOf(inner!))
    }
    previous = token
  }
  return [...commands, ...substituted].filter(({ words, outputs }) => words.length + outputs.length > 0)
}
