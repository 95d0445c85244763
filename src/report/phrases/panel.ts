import { both, short, some, text } from './both.ts'

export const panel = {
  chartTitle: text('Tokens in each request', '每次请求的 token 数'),
  chartSummary: both(
    (steps: number, sent: number, native: number) =>
      `Request size over ${some(steps, 'step')}: the last was ${short(sent)} tokens, ` +
      `against ${short(native)} without the plugin`,
    (steps, sent, native) => `${steps} 步中的请求大小：最近一次 ${short(sent)} token，不用插件则是 ${short(native)}`,
  ),
  step: both(
    (step: number) => `step ${step}`,
    step => `第 ${step} 步`,
  ),
  sent: text('Sent', '实际发送'),
  withoutPlugin: text('Without the plugin', '不用插件时'),
  fold: both(
    (amount: number) => `${some(amount, 'fold')}: older history became short digests`,
    amount => `${amount} 次折叠：较早的历史变成了摘要`,
  ),
  stubs: both(
    (amount: number) => `${some(amount, 'stub pass', 'stub passes')}: old tool output was cut to a few lines`,
    amount => `${amount} 次缩略：旧的工具输出缩成了几行`,
  ),
  netSaving: text('Net saving', '净节省'),
  allConversations: text('All conversations', '全部对话'),
  totalTokens: text('Tokens not sent', '少发的 token'),
  unpriced: both(
    (amount: number) => `The money leaves out ${some(amount, 'conversation')} with no known cost.`,
    amount => `金额不含 ${amount} 个费用未知的对话。`,
  ),
  unread: both(
    (amount: number) => `${some(amount, 'conversation')} could not be read.`,
    amount => `有 ${amount} 个对话无法读取。`,
  ),
  counting: text('Still counting older conversations…', '仍在统计较早的对话…'),
  openTab: text('See what the model sees', '查看模型能看到什么'),
}
