/** The conversations that the host has stored, without reading them. */
import { z } from 'zod'
import type { Context } from '../dsh.ts'

const Header = z.object({
  id: z.string(),
  createdAt: z.number(),
  cwd: z.string().optional(),
  origin: z.string().optional(),
  parentSession: z.string().optional(),
})
/** A `revision` changes whenever its log does. A listing of any other shape counts as failed. */
const Listing = z.array(z.object({ header: Header, revision: z.unknown().optional() }))
export type Listed = z.output<typeof Listing>[number]

/** It reads the head of every stored log, so no step waits for it. */
export async function listStored(ctx: Pick<Context, 'get'>): Promise<Listed[]> {
  const persistence = ctx.get('sessionPersistence')
  return Listing.parse((await (persistence?.listSnapshots?.() ?? persistence?.list())) ?? [])
}

/** Undefined for a conversation that has been deleted. */
export async function revisionOf(ctx: Pick<Context, 'get'>, id: string): Promise<unknown> {
  const persistence = ctx.get('sessionPersistence')
  return persistence?.stat ? (await persistence.stat(id))?.revision : persistence?.readStoredRevision?.(id)
}
