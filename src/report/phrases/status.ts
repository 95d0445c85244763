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
  next: text(
    '"/context-steady show" says what the model sees, and "/context-steady help" lists the commands.',
    '“/context-steady show” 说明模型现在能看到什么，“/context-steady help” 列出所有命令。',
  ),
}
