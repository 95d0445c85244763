import { both, text, whole } from './both.ts'

export const pins = {
  pinned: both(
    (number: number, start: string) => `Pinned as number ${number}: ${start}`,
    (number, start) => `已固定为第 ${number} 条：${start}`,
  ),
  corrected: both(
    (number: number, start: string) =>
      `Corrected, as pin ${number}: ${start}. Later packets give the old line only as wrong.`,
    (number, start) => `已更正，记为第 ${number} 条固定内容：${start}。之后的上下文包会把原来那一行标为错误。`,
  ),
  holds: both(
    (number: number) =>
      `The model gets it with the next request, and has it until you unpin it (/context-diet unpin ${number}).`,
    number => `模型会在下一次请求中收到它，并一直保留，直到你取消固定（/context-diet unpin ${number}）。`,
  ),
  notSent: both(
    (problem: string) => `The model is not told of it for now, because ${problem}.`,
    problem => `暂时不会告知模型，因为${problem}。`,
  ),
  unpinned: both(
    (number: number, start: string) => `Pin ${number} is removed: ${start}`,
    (number, start) => `已取消第 ${number} 条固定内容：${start}`,
  ),
  toldNext: text(
    'If the model has seen it, the next request says that it is gone.',
    '如果模型已经看到过它，下一次请求会告知它已取消。',
  ),
  none: text('There are no pins.', '还没有固定任何内容。'),
  howToPin: text(
    '"/context-diet pin <text or ref>" keeps a note or a passage in the model\'s view, word for word.',
    '“/context-diet pin <文字或引用>” 可以把一条备注或一段原文逐字固定下来，让模型始终可见。',
  ),
  howToUnpin: text(
    '"/context-diet pins" lists the pins, and "/context-diet unpin <number>" removes one.',
    '“/context-diet pins” 列出固定内容，“/context-diet unpin <编号>” 取消其中一条。',
  ),
  usage: both(
    (amount: number, most: number, tokens: number, limit: number) =>
      `${amount} of ${most} pins, taking ${whole(tokens)} of ${whole(limit)} tokens.`,
    (amount, most, tokens, limit) =>
      `已固定 ${amount} 条（最多 ${most} 条），占用 ${whole(tokens)} token（最多 ${whole(limit)}）。`,
  ),
  corrects: both(
    (wrong: string) => `Corrects: ${wrong}`,
    wrong => `原内容：${wrong}`,
  ),

  elsewhere: text(
    'Nothing was pinned: that ref is from another conversation.\nCopy its text, and pin that.',
    '未固定：这个引用来自另一个对话。\n请复制其中的文字再固定。',
  ),
  ofPart: text(
    'Nothing was pinned: that ref names a part of a turn.\nPin the turn, or a hit of "/context-diet search <words>".',
    '未固定：这个引用指向一轮中的一部分。\n请固定整轮，或固定 “/context-diet search <关键词>” 的某条结果。',
  ),
  withoutText: text(
    "Nothing was pinned: no message's text is there. Thinking and tool calls cannot be pinned by ref.\n" +
      'Copy the words, and pin them as a note.',
    '未固定：那里没有消息正文。思考过程和工具调用不能通过引用固定。\n请复制其中的文字，作为备注固定。',
  ),
  ofNothing: text(
    'Nothing was pinned: this conversation has no such turn or ref.\nTo pin a number as a note, add a word to it.',
    '未固定：此对话里没有这一轮或这个引用。\n如果想把一个数字作为备注固定，请再加上几个字。',
  ),
  noSuchLine: text(
    'Nothing changed: no line of a digest holds those words.\n' +
      'Copy more of the line from Folds in the Context tab, or pin what is true.',
    '未作更改：没有哪一行摘要包含这些话。\n请从“上下文”标签页的“折叠记录”里多复制一些原句，或直接固定正确的说法。',
  ),
  severalLines: both(
    (amount: number) =>
      `Nothing changed: ${amount} lines hold those words. Copy the wrong one from here, turn and all:`,
    amount => `未作更改：有 ${amount} 行都包含这些话。请从下面复制写错的那一行，连同开头的 turn：`,
  ),
  already: both(
    (number: number) => `Nothing changed: that is pin ${number} already.`,
    number => `未作更改：它已经是第 ${number} 条固定内容。`,
  ),
  noSuchPin: both(
    (number: number) => `Nothing changed: there is no pin ${number}.`,
    number => `未作更改：没有第 ${number} 条固定内容。`,
  ),
  tooMany: both(
    (limit: number) => `Nothing was pinned: the limit is ${limit} pins.`,
    limit => `未固定：最多只能固定 ${limit} 条。`,
  ),
  tooLarge: both(
    (tokens: number, free: number, limit: number) =>
      `Nothing was pinned: it takes ${whole(tokens)} tokens, ` +
      `and ${whole(free)} of the ${whole(limit)} for pins are free.\n` +
      'Remove a pin, or pin less: select a part under Original in the Context tab, or end a ref with "length 500".',
    (tokens, free, limit) =>
      `未固定：它需要 ${whole(tokens)} token，而固定内容的 ${whole(limit)} token 额度只剩 ${whole(free)}。\n` +
      '请先取消一条，或少固定一些：在“上下文”标签页的“原文”中选中一部分，或在引用后加上 “length 500”。',
  ),

  /** What Chat shows beside our note. */
  noteSummary: text('Told the model of a change to your pins', '已把固定内容的变动告知模型'),
}
