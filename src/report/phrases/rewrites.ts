import { both, cases, short, some, text } from './both.ts'

/** The list of folds and stub passes in the Context tab. */
export const rewrites = {
  intro: text(
    'A fold replaces older history with one packet: your own words, and digests of the rest. ' +
      'A stub pass cuts old tool results to a few lines. Neither deletes anything.',
    '折叠把较早的历史换成一个上下文包，里面是你的原话和其余内容的摘要。缩略把旧的工具结果缩成几行。两者都不会删除任何内容。',
  ),
  none: text('Nothing has been folded or stubbed yet.', '还没有折叠或缩略任何内容。'),
  kinds: cases({
    fold: ['Fold', '折叠'],
    stubs: ['Stub pass', '缩略'],
    summary: ["DSH's own compaction", 'DSH 自带的压缩'],
  }),
  why: text('Why', '原因'),
  likelyWhy: text('Likely why', '可能的原因'),
  reasons: cases({
    asked: ['You asked for it.', '你要求精简。'],
    ceiling: ['The request was near its ceiling, or over it.', '请求已接近或超过上限。'],
    pays: [
      'Sending the old history again and again had come to cost more than folding it.',
      '反复发送旧历史的费用已超过折叠的成本。',
    ],
    always: ['The mode was always.', 'mode 设为了 always。'],
    pause: [
      "After a pause the provider's cache had expired, so the change was free.",
      '停顿之后服务商的缓存已失效，此时改动不花钱。',
    ],
    switch: ['The new model had nothing cached, so the change was free.', '新模型还没有缓存，此时改动不花钱。'],
    'no-cache': ['This provider has no cache, so the change was free.', '此服务商没有缓存，改动不花钱。'],
    unknown: ['The log does not say.', '日志里没有记录。'],
  }),
  took: text('Took out', '移出'),
  messagesOf: both(
    (amount: number, turns: string) => `${some(amount, 'message')} of ${turns}`,
    (amount, turns) => `${turns}的 ${amount} 条消息`,
  ),
  cost: text('Cost, once', '一次性费用'),
  costOf: both(
    (digests: string, misses: string) => `${digests} for digests, and ${misses} for cache misses`,
    (digests, misses) => `摘要 ${digests}，缓存未命中 ${misses}`,
  ),
  missesOnly: both(
    (misses: string) => `${misses} for cache misses`,
    misses => `缓存未命中 ${misses}`,
  ),
  saved: text('Saved since', '此后节省'),
  savedOver: both(
    (tokens: number, requests: number, money: string | undefined) =>
      `${money ? `${money}: ` : ''}${short(tokens)} tokens over ${some(requests, 'request')}`,
    (tokens, requests, money) => `${money ? `${money}：` : ''}${requests} 次请求共少发 ${short(tokens)} token`,
  ),
  digests: text('Digests', '摘要'),
  digestsIntro: text(
    'A packet holds as many of these lines as fit. If one is wrong, correct it.',
    '上下文包会尽量装下这些内容。如果哪一行写错了，可以更正。',
  ),
  byPlugin: text('Made without a model', '未经模型生成'),
  results: text('Results that got a stub', '被缩略的结果'),
  lineKinds: cases({
    aim: ['Aim', '目标'],
    decision: ['Decided', '决定'],
    finding: ['Found', '发现'],
    action: ['Did', '已完成'],
    risk: ['Risk', '风险'],
    next: ['Left to do', '待办'],
  }),
  closed: text('Closed', '已了结'),
  correctedBy: both(
    (number: number) => `Corrected by pin ${number}`,
    number => `已由第 ${number} 条固定内容更正`,
  ),
  correct: text('Correct this', '更正'),
  whatIsTrue: text('What is true instead', '正确的说法'),
  saveCorrection: text('Save the correction', '保存更正'),
}
