import nodeCrypto from 'node:crypto'
import { syncBuiltinESMExports } from 'node:module'

/**
 * Makes message ids the same on every run, until the returned function is called.
 * Result refs are hashes of them, so their tokens, and in the end the bill, would otherwise vary a little.
 * @param series - eight hex digits that start each id, for conversations that must share none.
 */
export function seedIds(series = '00000000') {
  const { randomUUID } = nodeCrypto
  let serial = 0
  const next = () => `${series}-0000-4000-8000-${String(++serial).padStart(12, '0')}`
  nodeCrypto.randomUUID = crypto.randomUUID = next
  // From 0.1.5 on, DSH makes its own ids from 16 random bytes.
  crypto.getRandomValues = bytes => {
    if (bytes.length !== 16) return nodeCrypto.randomFillSync(bytes)
    bytes.set(Buffer.from(next().replaceAll('-', ''), 'hex'))
    return bytes
  }
  syncBuiltinESMExports()
  return () => {
    nodeCrypto.randomUUID = randomUUID
    delete crypto.randomUUID
    delete crypto.getRandomValues
    syncBuiltinESMExports()
  }
}
