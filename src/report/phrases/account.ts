import { both, cases, short, some, text } from './both.ts'

/** These are for somebody who has never heard of a fold. */
export const account = {
  whole: text('The model still has this whole conversation, word for word.', '模型仍然能逐字看到整个对话。'),
  summarised: text(
    'The model has the latest steps word for word, and a summary in place of older answers and tool output.',
    '模型能逐字看到最近几步；较早的回答和工具输出已换成摘要。',
  ),
  compacted: text(
    "DSH's own compaction has replaced the older part with its summary.",
    'DSH 自带的压缩已把较早的部分换成了一份总结。',
  ),
  yourMessages: both(
    (whole: number, part: number, none: number) =>
      part + none === 0
        ? 'It has every message of yours word for word.'
        : `Of your messages it has ${whole} word for word, ${part} in part, and ${none} not in view.`,
    (whole, part, none) =>
      part + none === 0
        ? '你的每条消息它都能逐字看到。'
        : `你的消息中，${whole} 条它能逐字看到，${part} 条只能看到一部分，${none} 条看不到。`,
  ),
  shortened: both(
    (amount: number) => `It sees only a few lines of ${some(amount, 'old tool result')}.`,
    amount => `有 ${amount} 条旧的工具结果，它只能看到几行。`,
  ),
  nothingIsLost: text('Nothing is deleted: it can look up the exact text.', '内容都没有删除，它可以随时查回原文。'),
  hidden: both(
    (refs: string) => `But it can neither see nor look up what you have hidden: ${refs}.`,
    refs => `但你隐藏的内容，它既看不到也查不到：${refs}。`,
  ),
  willContinue: both(
    (title: string) =>
      `With your first message it takes over from "${title}". The rules, pins and notes then appear here.`,
    title => `你发出第一条消息时，它会接手对话“${title}”，规则、固定内容和笔记届时会显示在这里。`,
  ),
  continues: both(
    (title: string) => `It carries on from the conversation "${title}".`,
    title => `它接手了对话“${title}”。`,
  ),
  doing: cases({
    holding: [
      'The next step is waiting for a summary, as the request is at its size limit.',
      '请求已达大小上限，下一步正在等待摘要。',
    ],
    digesting: [
      'A summary of the older part is being written. Nothing waits for it.',
      '正在为较早的部分写摘要，不影响继续对话。',
    ],
    asked: ['The next request will be made smaller, as you asked.', '按你的要求，下一次请求会被精简。'],
  }),
  attention: both(
    (problem: string) => `Note: ${problem}.`,
    problem => `注意：${problem}。`,
  ),
  startsAt: both(
    (size: number, start: number) =>
      size < start
        ? `Nothing to save yet: summaries start from ${short(start)} tokens, and the request is at ${short(size)}.`
        : 'Nothing saved yet: the older part is summarised once that pays.',
    (size, start) =>
      size < start
        ? `暂时没有可省的：达到 ${short(start)} token 才开始写摘要，目前是 ${short(size)}。`
        : '还没有节省：等到划算时才会为较早的部分写摘要。',
  ),
  saved: both(
    (amount: string, ours: string, native: string) =>
      `Saved so far: ${amount}. It has cost ${ours}, against ${native} without the plugin.`,
    (amount, ours, native) => `目前已省 ${amount}：实际花费 ${ours}，不用插件则是 ${native}。`,
  ),
  lost: both(
    (amount: string, ours: string, native: string) =>
      `So far it has cost ${amount} more: ${ours}, against ${native} without the plugin.`,
    (amount, ours, native) => `目前多花了 ${amount}：实际花费 ${ours}，不用插件则是 ${native}。`,
  ),
  repaying: text(
    'Summarising is paid for at once, and saves on each later request.',
    '写摘要的成本是一次付清的，之后的每次请求才会省回来。',
  ),
  tokens: both(
    (each: number, all: number) =>
      `${each > 0 ? `Each request is now ${short(each)} tokens smaller. ` : ''}` +
      `In all, ${short(all)} tokens have not been sent.`,
    (each, all) => `${each > 0 ? `现在每次请求少发 ${short(each)} token，` : ''}累计少发 ${short(all)} token。`,
  ),
  estimate: both(
    (prices: string) => `The money is an estimate, with summaries and cache misses counted, ${prices}.`,
    prices => `金额是估计值，已计入摘要和缓存未命中，${prices}。`,
  ),
}
