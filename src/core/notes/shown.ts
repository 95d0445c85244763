import type { Notebook } from './items.ts'
import { manifestOfOlder } from './migration.ts'
import type { Manifest } from './stored.ts'

const NO_PACKET: Manifest = { sections: [], whole: [], clipped: [] }

/** What went where in the packet that the request holds. */
export function manifestOf({ history, ledger }: Notebook): Manifest {
  const packet = history.surface.findLast(node => node.kind === 'packet')
  if (!packet) return NO_PACKET
  return ledger.manifests.get(packet) ?? manifestOfOlder(packet, history.work.said)
}

/** The keys of the items that the packet shows, at least by their line. */
export function keysInPacket({ history, ledger }: Notebook): Set<string> {
  const packet = history.surface.findLast(node => node.kind === 'packet')
  const { whole, clipped } = (packet && ledger.manifests.get(packet)) ?? NO_PACKET
  return new Set([...whole, ...clipped])
}
