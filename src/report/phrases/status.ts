import { both, short, some, text } from './both.ts'

export const status = {
  on: text('On.', '已开启。'),
  off: text('Off.', '已关闭。'),
  size: both(
    (request: number, ceiling: number) =>
      `The request is ${short(request)} tokens, and the ceiling is ${short(ceiling)}.`,
    (request, ceiling) => `当前请求 ${short(request)} token，上限 ${short(ceiling)}。`,
  ),
  observedWindow: both(
    (size: number) =>
      `The provider has refused requests of ${short(size)} tokens, so that is taken as the window until DSH restarts.`,
    size => `服务商拒绝过 ${short(size)} token 的请求，因此在 DSH 重启前以此作为窗口大小。`,
  ),
  nothingYet: text(
    'Nothing to do yet: nothing has been folded or stubbed.',
    '暂时无需处理：还没有折叠或缩略任何内容。',
  ),
  keptOut: both(
    (folds: number, stubs: number, removed: number, saved: number) =>
      `${some(folds, 'fold')} and ${some(stubs, 'stub')} keep ${short(removed)} tokens out of each ` +
      `request: ${short(saved)} so far.`,
    (folds, stubs, removed, saved) =>
      `${folds} 次折叠和 ${stubs} 条缩略让每次请求少发 ${short(removed)} token，累计 ${short(saved)}。`,
  ),
  compacted: both(
    (turn: number) => `DSH's own compaction replaced older history with a summary in turn ${turn}.`,
    turn => `DSH 自带的压缩在第 ${turn} 轮把较早的历史换成了一份总结。`,
  ),
  savedBefore: both(
    (saved: number) =>
      `The plugin keeps nothing out now. Until then it had kept ${short(saved)} tokens out of requests.`,
    saved => `插件目前没有移出任何内容；在此之前，它累计少发了 ${short(saved)} token。`,
  ),
  netSaving: both(
    (amount: string, prices: string) => `Estimated net saving: ${amount}, ${prices}.`,
    (amount, prices) => `估计净节省 ${amount}。${prices}。`,
  ),
  netCost: both(
    (amount: string, prices: string) => `Estimated net extra cost: ${amount}, ${prices}.`,
    (amount, prices) => `估计净多花 ${amount}。${prices}。`,
  ),
  digests: both(
    (written: number, pending: number) => `Digests: ${written} by the model, ${pending} pending.`,
    (written, pending) => `摘要：模型已写 ${written} 份，待写 ${pending} 份。`,
  ),
  noCache: text('no cache, since no hit has been reported', '没有缓存（从未报告过命中）'),
  cacheLifetime: both(
    (duration: string) => `cache lifetime ${duration}`,
    duration => `缓存有效期 ${duration}`,
  ),
  stubs: both(
    (mode: string, keep: number, cache: string, refetches: number) =>
      `Stubs: mode ${mode}, keep ${keep}, ${cache}. Fetched again: ${refetches}.`,
    (mode, keep, cache, refetches) => `缩略：mode ${mode}，keep ${keep}，${cache}。被重新取回 ${refetches} 次。`,
  ),
  systemUpdates: both(
    (messages: number, tokens: number) =>
      `Each request holds ${some(messages, 'update')} to the system prompt, of ${short(tokens)} tokens. ` +
      'Folds leave these in place, and /compact merges them.',
    (messages, tokens) =>
      `每次请求带有 ${messages} 条系统提示更新，共 ${short(tokens)} token。折叠不动它们，/compact 会将其合并。`,
  ),
  protectedTools: both(
    (tools: string) => `Protected from stubs, as the model kept fetching their results again: ${tools}.`,
    tools => `模型总要重新取回这些工具的结果，因此不再缩略：${tools}。`,
  ),
  note: both(
    (problem: string) => `Note: ${problem}`,
    problem => `注意：${problem}`,
  ),
  next: text(
    '"/context-diet show" says what the model sees, and "/context-diet help" lists the commands.',
    '“/context-diet show” 说明模型现在能看到什么，“/context-diet help” 列出所有命令。',
  ),
}
