import { both, cases, text, whole } from './both.ts'
import { HOW_TO_UNPIN } from './refusals.ts'

export const pins = {
  pinned: both(
    (number: number, start: string) => `Pinned as number ${number}: ${start}`,
    (number, start) => `已固定为第 ${number} 条：${start}`,
  ),
  corrected: both(
    (number: number, start: string) => `Corrected, as pin ${number}: ${start}. The old line now counts as wrong.`,
    (number, start) => `已更正，记为第 ${number} 条固定内容：${start}。原来那一行已标为错误。`,
  ),
  holds: both(
    (number: number) =>
      `The model gets it with the next request, and has it until you unpin it (/context-steady unpin ${number}).`,
    number => `模型会在下一次请求中收到它，并一直保留，直到你取消固定（/context-steady unpin ${number}）。`,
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
  verdicts: cases({
    end: ['Ended: ', '已结束：'],
    restore: ['In force again: ', '已恢复：'],
    rule: ['Now a rule: ', '已设为规则：'],
  }),
  toldOfIt: text('The model is told with the next request.', '下一次请求会告知模型。'),
  none: text('There are no pins.', '还没有固定任何内容。'),
  howToPin: text(
    '"/context-steady pin <text or ref>" keeps a note or a passage in the model\'s view, word for word.',
    '“/context-steady pin <文字或引用>” 可以把一条备注或一段原文逐字固定下来，让模型始终可见。',
  ),
  howToUnpin: HOW_TO_UNPIN,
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

  /** What Chat shows beside our note. */
  noteSummary: text('Told the model of your pins and rules', '已把固定内容和规则告知模型'),
}
