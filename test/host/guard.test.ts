import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ADMITS, OWNER, ROUTES, serving } from '../support/serving.ts'

const GUEST = { principal: { kind: 'guest' } }
const ADMITS_ONCE = { admit: () => assert.fail('admit was called again') }

for (const [host, connection, status, peer] of [
  ['requestRejection admits', { requestRejection: () => undefined }, 200],
  ['requestRejection wants a login', { requestRejection: () => 401, trustedHosts: [] }, 401],
  ['admit admits the owner', ADMITS, 200],
  ['admit admits, and peers have no principal yet', { admit: () => ({ peer: {} }) }, 200],
  ['admit admits someone who is not the owner', { admit: () => ({ peer: GUEST }) }, 403],
  ['the server hands over the owner', ADMITS_ONCE, 200, OWNER],
  ['the server hands over someone who is not the owner', ADMITS, 403, GUEST],
  ['the server hands over a peer that we cannot read', ADMITS, 403, {}],
  ['admit refuses', { admit: () => ({ rejection: 503 }), requestRejection: () => undefined }, 503],
  ['admit answers in a way that we do not know', { admit: () => ({}) }, 403],
  ['the connection service has no guard that we know', {}, 403],
  ['there is no connection service', null, 403],
]) {
  test(`every route answers ${status} where ${host}`, async t => {
    const { get } = await serving(t, { connection, peer })
    for (const route of ROUTES) assert.equal((await get(route)).status, status, route)
  })
}
