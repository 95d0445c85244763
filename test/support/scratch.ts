import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

let root

/** A new folder outside the checkout, removed when the process exits. */
export function scratch() {
  if (!root) {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'context-steady-')))
    process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }))
  }
  return mkdtempSync(join(root, 'run-'))
}
