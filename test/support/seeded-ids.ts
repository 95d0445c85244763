import nodeCrypto from 'node:crypto'
import { syncBuiltinESMExports } from 'node:module'

/**
 * Makes message ids the same on every run, until the returned function is called.
 * Result refs are hashes of them, so their tokens, and in the end the bill, would otherwise vary a little.
 */
export function seedIds() {
  const { randomUUID } = nodeCrypto
  let serial = 0
  const next = () => `00000000-0000-4000-8000-${String(++serial).padStart(12, '0')}`
  nodeCrypto.randomUUID = crypto.randomUUID = next
  syncBuiltinESMExports()
  return () => {
    nodeCrypto.randomUUID = randomUUID
    delete crypto.randomUUID
    syncBuiltinESMExports()
  }
}
