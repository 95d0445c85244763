// Opens a stored conversation on the DSH that DSH_HOST names, folds it again, and prints what a test wants to compare.
import { assertNothingLost, assertReopens } from '../support/audit.ts'
import { Host } from '../support/host.ts'
import { packetOf } from '../support/provider.ts'

const { root, id, config, refs } = JSON.parse(process.argv[2])
const host = Object.assign(await Host.start({ root, config, storage: true }), { seed: 1000 })
const chat = await host.resume(id, 'anthropic')

const status = await chat.status()
const pages = []
for (const ref of refs) pages.push(await chat.expandAll(ref))
await chat.say('After the upgrade.')
const { messages } = host.provider.last
await chat.fold()
await assertNothingLost(chat)
await assertReopens(chat)

const packet = packetOf(host.provider.last)
const troubles = [...chat.failures, ...host.provider.refusals, ...(await chat.status()).problems]
console.log(JSON.stringify({ format: chat.session.header.version, status, pages, messages, packet, troubles }))
await host.stop()
