import { both, cases, some, text, whole } from './both.ts'

/** The model gets the remarks on other conversations too, in English, so a change to one changes what it reads. */
export const recall = {
  howToFind: text(
    'Find text with "/context-steady search <words>", or read a turn with "/context-steady expand 2".',
    '可用 “/context-steady search <关键词>” 查找，或用 “/context-steady expand 2” 阅读某一轮。',
  ),
  noMatch: text(
    'No match. Try other words: a name, a path, or a phrase that was used then.',
    '没有找到。请换些词试试，例如当时用过的名称、路径或说法。',
  ),
  loose: text('Only loose matches: none holds much of the query.', '只有不太相关的结果：每一条都只含少数搜索词。'),
  moreHits: text(
    'There are more. Add words, or narrow by turn:3-9, speaker:user or file:app.ts.',
    '还有更多结果。可以多加些词，或用 turn:3-9、speaker:user、file:app.ts 缩小范围。',
  ),
  unread: both(
    (amount: number) => `${some(amount, 'mentioned conversation')} could not be read.`,
    amount => `有 ${amount} 个被提及的对话无法读取。`,
  ),
  stillReading: both(
    (read: number, all: number) =>
      `So far ${read} of this workspace's ${all} conversations have been read. Try again soon.`,
    (read, all) => `此工作区有 ${all} 个对话，目前已读取 ${read} 个。请稍后再试。`,
  ),
  onlyNewest: both(
    (most: number, all: number) =>
      `Of this workspace's ${all} conversations, the ${most} that began last were searched.`,
    (most, all) => `此工作区有 ${all} 个对话，只搜索了最近创建的 ${most} 个。`,
  ),
  pinned: text('Your pin', '你固定的内容'),
  speakers: cases({
    user: ['you', '你'],
    goal: ['a goal', '目标'],
    coordinator: ['a coordinator', '协调者'],
    assistant: ['the assistant', '助手'],
    reasoning: ["the assistant's thinking", '助手的思考'],
    call: ['a tool call', '工具调用'],
    result: ['a tool result', '工具结果'],
    context: ['added context', '附加的上下文'],
    digest: ['a digest', '摘要'],
  }),
  /** `typed-ref.ts` knows a pasted hit by this and by the speakers above. */
  origin: both(
    (turn: number, speaker: string) => `turn ${turn}, ${speaker}`,
    (turn, speaker) => `第 ${turn} 轮，${speaker}`,
  ),
  elsewhere: both(
    (title: string, day: string) => `, in the conversation "${title}" on ${day}`,
    (title, day) => `，来自对话“${title}”（${day}）`,
  ),
  howToRead: both(
    (citation: string) => `To read a hit, give its ref: /context-steady expand ${citation}`,
    citation => `要阅读某条结果，请给出它的引用：/context-steady expand ${citation}`,
  ),
  position: both(
    (from: number, to: number, length: number) => `Characters ${whole(from + 1)} to ${whole(to)} of ${whole(length)}.`,
    (from, to, length) => `第 ${whole(from + 1)} 到 ${whole(to)} 个字符，共 ${whole(length)} 个。`,
  ),
  nextPage: both(
    (ref: string, offset: number) => `Next page: /context-steady expand ${ref} offset ${offset}`,
    (ref, offset) => `下一页：/context-steady expand ${ref} offset ${offset}`,
  ),
  lastPage: text(
    'That is the end. Only you see this: to show the model something, use "/context-steady pin <text or ref>".',
    '已到末尾。这些内容只有你能看到；要让模型看到，请用 “/context-steady pin <文字或引用>”。',
  ),

  /** What Chat shows beside our note. */
  noteSummary: both(
    (passages: number, others: number) =>
      `Recalled ${some(passages, 'earlier passage')}${others ? `, from ${some(others, 'other conversation')}` : ''}`,
    (passages, others) => `找回了 ${passages} 段早先的内容${others ? `，涉及 ${others} 个其他对话` : ''}`,
  ),
}
