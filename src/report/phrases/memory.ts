import { both, some, text } from './both.ts'

/** What goes from one conversation of a workspace to the others. */
export const memory = {
  remembered: both(
    (start: string) => `Remembered for this workspace: ${start}`,
    start => `已为此工作区记住：${start}`,
  ),
  where: both(
    (number: number) => `It is number ${number} in AGENTS.local.md, which DSH gives to every conversation here.`,
    number => `它是 AGENTS.local.md 中的第 ${number} 条，DSH 会把该文件交给这里的每个对话。`,
  ),
  git: text(
    'Git may see that file. To keep it to yourself, add it to .gitignore.',
    'git 可能会看到该文件。如果只想自己用，请把它加入 .gitignore。',
  ),
  forgotten: text('Removed from AGENTS.local.md: ', '已从 AGENTS.local.md 中删除：'),
  list: text('Remembered for every conversation in this workspace:', '此工作区的每个对话都会记住：'),
  none: text('Nothing is remembered for this workspace yet.', '此工作区还没有记住任何内容。'),
  isOn: text(
    "The model may search and recall this workspace's other conversations.",
    '模型可以搜索、找回此工作区其他对话的内容。',
  ),
  isOff: text(
    'The model sees no other conversation, unless you mention or continue it.',
    '模型看不到其他对话，除非你提及或接手它。',
  ),
  turnedOn: text(
    "Memory is on: other conversations' text may go to this one's provider, even if they ran on another.",
    '已开启记忆：其他对话的文字可能发给当前对话的服务商，即使它们当时用的是别的服务商。',
  ),
  stillRemembered: text(
    'It is also remembered for this workspace, so the model still gets it until you forget it there.',
    '此工作区也记住了这条规则；在那里删除之前，模型仍会收到它。',
  ),
  mayLeave: text(
    "Their text may then go to this conversation's provider, even if they ran on another.",
    '这些对话的文字可能因此发给当前对话的服务商，即使它们当时用的是别的服务商。',
  ),
  stays: text('What has been recalled already stays in its conversation.', '已经找回的内容仍留在各自的对话里。'),
  untilRestart: text(
    'This could not be stored, so it holds until DSH restarts.',
    '此设置无法保存，只在 DSH 重启前有效。',
  ),
  others: both(
    (amount: number) => `This workspace has ${some(amount, 'other conversation')}.`,
    amount => `此工作区另有 ${amount} 个对话。`,
  ),
  continues: both(
    (title: string, day: string) => `This conversation continues "${title}", last active on ${day}.`,
    (title, day) => `此对话接手了“${title}”（最后活动于 ${day}）。`,
  ),
  takenOver: both(
    (words: number, pins: number, rules: number, items: number) =>
      `With your first message the model gets ${words} of your messages, from the first request on, ` +
      `${some(pins, 'pin')}, ${some(rules, 'rule')} and ${some(items, 'note')} on the work. It can search the rest.`,
    (words, pins, rules, items) =>
      `你发出第一条消息时，模型会收到你的 ${words} 条消息（含最初的要求）、${pins} 条固定内容、${rules} 条规则和 ${items} 条工作笔记，其余内容可以搜索。`,
  ),
}
