import type { Reason } from '../../core/log/refusal.ts'
import { type ByKind, text, whole } from './both.ts'

const LISTED_LINES = 5
export const HOW_TO_UNPIN = text(
  '"/context-steady pins" lists the pins, and "/context-steady unpin <number>" removes one.',
  '“/context-steady pins” 列出固定内容，“/context-steady unpin <编号>” 取消其中一条。',
)

function listed(lines: readonly { readonly turn: number; readonly text: string }[]): string {
  return lines
    .slice(0, LISTED_LINES)
    .map(line => `\n  turn ${line.turn}: ${line.text}`)
    .join('')
}

/** The model gets those of search and expand too, in English, so a change to one of them changes what it reads. */
export const refusals = {
  'empty-query': text(
    'search: the query is empty. A filter needs words to look for as well.',
    '搜索内容为空。除了筛选条件，还需要给出要找的词。',
  ),
  'long-query': {
    en: ({ chars, limit }) => `search: the query has ${chars} characters, and the limit is ${limit}.`,
    zh: ({ chars, limit }) => `搜索内容有 ${chars} 个字符，最多 ${limit} 个。`,
  },
  'bad-turns': text('search: turn must be a number, or a range such as 3-9.', 'turn 应是一个数字，或 3-9 这样的范围。'),
  'bad-speaker': text(
    'search: speaker must be one of user, assistant, tool.',
    'speaker 应是 user、assistant 或 tool。',
  ),
  'unknown-ref': {
    en: ({ given, first, last }) =>
      `expand: unknown ref ${given}. Valid refs are ${first} to ${last}, ranges of them, ` +
      'and the part and result refs that a packet, stub or search gives.',
    zh: ({ given, first, last }) =>
      `找不到引用 ${given}。可用的引用是 ${first} 到 ${last}、它们的范围，以及上下文包、缩略或搜索结果给出的引用。`,
  },
  'no-messages': text('expand: this conversation has no messages yet.', '此对话还没有消息。'),
  'past-the-end': {
    en: ({ offset, last }) => `expand: offset ${offset} is past the end. Valid offsets are 0 to ${last}.`,
    zh: ({ offset, last }) => `offset ${offset} 超出了末尾，可用范围是 0 到 ${last}。`,
  },
  'not-mentioned': text(
    'expand: that ref belongs to a conversation that is deleted or out of reach: it was not mentioned here.',
    '这个引用属于另一个对话，而它已被删除，或此对话没有提及过它。',
  ),
  'mentioned-is-gone': text(
    'expand: the conversation that this ref belongs to can no longer be read.',
    '这个引用所属的对话已无法读取。',
  ),
  'several-lines': {
    en: ({ lines }) =>
      `Nothing changed: ${lines.length} lines hold those words. ` +
      `Copy the wrong one from here, turn and all:${listed(lines)}`,
    zh: ({ lines }) =>
      `未作更改：有 ${lines.length} 行都包含这些话。请从下面复制写错的那一行，连同开头的 turn：${listed(lines)}`,
  },
  'pinned-already': {
    en: ({ number }) => `Nothing changed: that is pin ${number} already.\n${HOW_TO_UNPIN.en}`,
    zh: ({ number }) => `未作更改：它已经是第 ${number} 条固定内容。\n${HOW_TO_UNPIN.zh}`,
  },
  'no-such-pin': {
    en: ({ number }) => `Nothing changed: there is no pin ${number}.\n${HOW_TO_UNPIN.en}`,
    zh: ({ number }) => `未作更改：没有第 ${number} 条固定内容。\n${HOW_TO_UNPIN.zh}`,
  },
  'too-many-pins': {
    en: ({ limit }) => `Nothing was pinned: the limit is ${limit} pins.\n${HOW_TO_UNPIN.en}`,
    zh: ({ limit }) => `未固定：最多只能固定 ${limit} 条。\n${HOW_TO_UNPIN.zh}`,
  },
  'pin-too-large': {
    en: ({ tokens, free, limit }) =>
      `Nothing was pinned: it takes ${whole(tokens)} tokens, ` +
      `and ${whole(free)} of the ${whole(limit)} for pins are free.\n` +
      'Remove a pin, or pin less: select a part under Original in the Context tab, or end a ref with "length 500".',
    zh: ({ tokens, free, limit }) =>
      `未固定：它需要 ${whole(tokens)} token，而固定内容的 ${whole(limit)} token 额度只剩 ${whole(free)}。\n` +
      '请先取消一条，或少固定一些：在“上下文”标签页的“原文”中选中一部分，或在引用后加上 “length 500”。',
  },
  'pin-elsewhere': text(
    'Nothing was pinned: that ref is from another conversation.\nCopy its text, and pin that.',
    '未固定：这个引用来自另一个对话。\n请复制其中的文字再固定。',
  ),
  'pin-of-part': text(
    'Nothing was pinned: that ref names a part of a turn.\nPin the turn, or a hit of "/context-steady search <words>".',
    '未固定：这个引用指向一轮中的一部分。\n请固定整轮，或固定 “/context-steady search <关键词>” 的某条结果。',
  ),
  'pin-without-text': text(
    "Nothing was pinned: no message's text is there. Thinking and tool calls cannot be pinned by ref.\n" +
      'Copy the words, and pin them as a note.',
    '未固定：那里没有消息正文。思考过程和工具调用不能通过引用固定。\n请复制其中的文字，作为备注固定。',
  ),
  'pin-of-nothing': text(
    'Nothing was pinned: this conversation has no such turn or ref.\nTo pin a number as a note, add a word to it.',
    '未固定：此对话里没有这一轮或这个引用。\n如果想把一个数字作为备注固定，请再加上几个字。',
  ),
  'no-such-line': text(
    'Nothing changed: no line of a digest holds those words.\n' +
      'Copy more of the line from the Context tab, or pin what is true.',
    '未作更改：没有哪一行摘要包含这些话。\n请从“上下文”标签页里多复制一些原句，或直接固定正确的说法。',
  ),
  'hide-what': text(
    'Nothing changed: only whole turns and results of this conversation can be hidden.\n' +
      'For example: /context-steady hide 4',
    '未作更改：只能隐藏本对话中完整的轮次或工具结果。\n例如：/context-steady hide 4',
  ),
  'hide-open-turn': text(
    'Nothing changed: that turn is still running.\nStop it or let it end, and then hide it.',
    '未作更改：那一轮还在进行。\n请先停止或等它结束，再隐藏。',
  ),
  'hidden-already': text(
    'Nothing changed: that is hidden already.\n"/context-steady" lists what is hidden.',
    '未作更改：该内容已经隐藏。\n“/context-steady” 会列出已隐藏的内容。',
  ),
  'not-hidden': text(
    'Nothing changed: that is not hidden.\n"/context-steady" lists what is.',
    '未作更改：该内容没有被隐藏。\n“/context-steady” 会列出已隐藏的内容。',
  ),
  halted: {
    en: ({ why }) => `Nothing changed.\nThat is because ${why}.`,
    zh: ({ why }) => `未作更改。\n原因：${why}。`,
  },
  'no-such-item': text(
    'Nothing changed: this conversation has no such rule or note.\nThe Context tab lists them, each with its buttons.',
    '未作更改：此对话里没有这条规则或笔记。\n“上下文”标签页列出了全部内容，每条都有操作按钮。',
  ),
  'not-your-words': text(
    'Nothing changed: that is not your own words, or it has ended.\nWrite it out, or pin it.',
    '未作更改：那不是你自己的话，或者它已经结束。\n请直接写出来，或改用固定。',
  ),
  'rule-too-long': {
    en: ({ limit }) => `Nothing changed: a rule can have ${whole(limit)} characters.\nPin the message instead.`,
    zh: ({ limit }) => `未作更改：一条规则最多 ${whole(limit)} 个字符。\n请改为固定这条消息。`,
  },
  'not-your-message': text(
    'Nothing changed: only your own message can be a rule.\nChoose it under "Your messages" in the Context tab.',
    '未作更改：只有你自己的消息才能设为规则。\n请在“上下文”标签页的“你的消息”中选择。',
  ),
  unedited: text(
    'Nothing changed: the correction says the same as the wrong line.\nWrite what is true.',
    '未作更改：更正的内容与原来那一行相同。\n请写出正确的说法。',
  ),
  'no-workspace': text(
    'Nothing changed: this conversation has no folder, or DSH has no file service.\nOpen it in a workspace.',
    '未作更改：此对话没有所属文件夹，或 DSH 没有文件服务。\n请在工作区中打开对话。',
  ),
  'nothing-to-continue': text(
    'Nothing to continue: this workspace has no other conversation.\nA workspace is one folder.',
    '没有可以接手的对话：此工作区里没有其他对话。\n一个工作区就是一个文件夹。',
  ),
  'not-new': text(
    'Nothing changed: only a new conversation can continue another, and only one.\nHere, mention the other with @.',
    '未作更改：只有新对话才能接手另一个对话，且只能接手一个。\n在这里请用 @ 提及那个对话。',
  ),
  'which-conversation': {
    en: ({ lines }) => ['Which conversation? Give its number after "continue":', ...lines].join('\n'),
    zh: ({ lines }) => ['要接手哪个对话？请在 continue 后面写上编号：', ...lines].join('\n'),
  },
  'remembered-already': {
    en: ({ number }) => `Nothing changed: that is remembered already.\nIt is number ${number} in the list.`,
    zh: ({ number }) => `未作更改：这句话已经记住了。\n它是列表中的第 ${number} 条。`,
  },
  'not-remembered': text(
    'Nothing changed: the list has no such entry.\n"/context-steady memory" gives the list.',
    '未作更改：列表里没有这一条。\n“/context-steady memory” 可以列出全部。',
  ),
  'memory-credential': text(
    'Nothing was remembered: that seems to hold a credential, and git may see the file.\nSay where it is kept instead.',
    '未记住：其中似乎含有密钥或密码，而该文件可能被 git 提交。\n请改为写明它存放在哪里。',
  ),
  'memory-sandboxed': text(
    "AGENTS.local.md is unchanged: this conversation's sandbox does not allow writing it.\n" +
      'Let the conversation write to its workspace, or edit the file yourself.',
    'AGENTS.local.md 未改动：此对话的沙箱不允许写入它。\n请允许此对话写入工作区，或自己编辑该文件。',
  ),
  'memory-not-utf8': text(
    'AGENTS.local.md is unchanged: it is not UTF-8 text.\nSave it as UTF-8, and try again.',
    'AGENTS.local.md 未改动：它不是 UTF-8 文本。\n请另存为 UTF-8 后重试。',
  ),
  'memory-failed': {
    en: ({ message }) => `AGENTS.local.md is unchanged, as DSH could not read or write it:\n${message}`,
    zh: ({ message }) => `AGENTS.local.md 未改动，DSH 无法读写它：\n${message}`,
  },
} satisfies ByKind<Reason>
