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
  fold: text('Older history summarised', '较早的历史换成了摘要'),
  stubs: text('Old tool output shortened', '旧的工具输出被缩短'),
  allConversations: text('All conversations', '全部对话'),
  totalTokens: both(
    (amount: number) => `${short(amount)} tokens not sent.`,
    amount => `共少发 ${short(amount)} token。`,
  ),
  netSaving: both(
    (amount: string) => `Net saving: ${amount}.`,
    amount => `净节省：${amount}。`,
  ),
  unpriced: both(
    (amount: number) => `The money leaves out ${some(amount, 'conversation')} with no known cost.`,
    amount => `金额不含 ${amount} 个费用未知的对话。`,
  ),
  unread: both(
    (amount: number) => `${some(amount, 'conversation')} could not be read.`,
    amount => `有 ${amount} 个对话无法读取。`,
  ),
  counting: text('Still counting older conversations…', '仍在统计较早的对话…'),
  openTab: text('Open the Context tab', '打开“上下文”标签页'),
}
