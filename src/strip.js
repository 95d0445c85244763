// Plain JavaScript, since the entry needs it before any typed file can load.
import { readFileSync } from 'node:fs'
import { stripTypeScriptTypes } from 'node:module'

/**
 * A TypeScript file of this package, as JavaScript.
 * @param {URL} file
 */
export function readStripped(file) {
  // Node's notice that this API is experimental would land in the user's terminal on every start.
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return stripTypeScriptTypes(readFileSync(file, 'utf8'))
  } finally {
    process.emitWarning = emitWarning
  }
}
