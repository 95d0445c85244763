import { formatSessionReferenceMention } from '@deepseek-ai/dsh-session-reference'

/** Mounts DSH's own @mention resolver on a host with the real loop. `config` may hold `maxReferenceBytes`. */
export async function mountMentions(host, config = {}) {
  await host.mount('session-query')
  await host.mount('session-reference', config)
}

/** What the composer puts in a prompt to mention the conversation with this id. */
export const mentionOf = id => formatSessionReferenceMention({ sessionId: id, label: 'earlier work' })

/** The latest snapshot message of `chat`: its `text`, its `snapshots` parsed, and its source's `references`. */
export function lastMention(chat) {
  const message = chat.events.findLast(event => event.data.source?.kind === 'session-reference')?.data
  if (!message) return undefined
  const { text } = message.content[0]
  const snapshots = JSON.parse(/<referenced-sessions>\n([^\n]*)\n/.exec(text)[1])
  return { text, snapshots, references: message.source.references }
}

/** Runs a turn of `chat` that mentions the conversations with these ids, and gives what the model got about them. */
export async function mention(chat, ...ids) {
  await chat.say(`Go on from ${ids.map(mentionOf).join(' and ')}.`)
  return lastMention(chat)
}
