import { shortHash } from '../../core/log/refs.ts'
import type { SessionHeader } from '../dsh.ts'

/** The key of the id of the conversation that last began a turn. */
export const LATEST = '#latest'

/** The key of each conversation's tally, as last counted for the saving over all of them. */
export const TOTALS = '#totals'

/** An id can be used again, so a conversation's key holds its creation time too. */
export function keyOf({ id, createdAt }: Pick<SessionHeader, 'id' | 'createdAt'>): string {
  return `${id}@${createdAt}`
}

export interface Owner {
  readonly id: string
  readonly createdAt?: number
}

/** The conversation that a row is about, or undefined for a row of a kind that we do not know. */
export function ownerOf(key: string, row: unknown): Owner | undefined {
  if (key === LATEST) return typeof row === 'string' ? { id: row } : undefined
  // The 0.1 plugin's rows stand under the bare id.
  if (typeof row === 'object' && row !== null && 'sessionCreatedAt' in row) return { id: key }
  const [, id, createdAt] = /^(.+)@(\d+)$/s.exec(key) ?? []
  return id === undefined ? undefined : { id, createdAt: Number(createdAt) }
}

/** The key of a workspace's switch for recall across its conversations. */
export const switchKeyOf = (folder: string): string => `#memory ${shortHash(folder)}`
