import type { IncomingMessage } from 'node:http'
import { isIPv4 } from 'node:net'
import type { Context, Peer } from '../dsh.ts'

const FORBIDDEN = 403

function isLoopback(hostname: string): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'))
}

/** A trusted entry with a port admits that port alone. */
function isTrusted(host: URL, entry: string): boolean {
  const trusted = URL.parse(`http://${entry}`)
  return /:\d+$/.test(entry) ? trusted?.host === host.host : trusted?.hostname === host.hostname
}

/** The rule of the host's `/api` on format 0, which does not export it. */
function passesFence({ headers }: IncomingMessage, trustedHosts: readonly string[]): boolean {
  const host = URL.parse(`http://${headers.host ?? ''}`)
  if (!host || headers['sec-fetch-site'] === 'cross-site') return false
  if (headers.origin !== undefined && URL.parse(headers.origin)?.host !== host.host) return false
  return isLoopback(host.hostname) || trustedHosts.some(entry => isTrusted(host, entry))
}

/** The figures cover every conversation, so like the host's own routes they are for the owner alone. */
function rejectionOfPeer(peer: Peer): number | undefined {
  return peer.principal?.kind === 'owner' ? undefined : FORBIDDEN
}

/**
 * The status with which the host's own API would refuse `request`, if it would. Where we cannot tell, we refuse.
 * @param admitted - the peer that the host has already admitted, from DSH 0.3 on. There a second `admit` throws.
 */
export function rejectionOf(ctx: Pick<Context, 'get'>, request: IncomingMessage, admitted?: Peer): number | undefined {
  if (admitted) return rejectionOfPeer(admitted)
  const connection = ctx.get('connection')
  if (connection?.admit) {
    const { peer, rejection } = connection.admit(request)
    if (!peer) return rejection ?? FORBIDDEN
    // The first hosts with `admit` had one kind of peer, the owner, and gave it no principal.
    return peer.principal === undefined ? undefined : rejectionOfPeer(peer)
  }
  if (connection?.requestRejection) return connection.requestRejection(request)
  return connection?.trustedHosts && passesFence(request, connection.trustedHosts) ? undefined : FORBIDDEN
}
