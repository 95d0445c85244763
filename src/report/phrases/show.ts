import { both, short, some, text } from './both.ts'

export const show = {
  howToExpand: both(
    (ref: string) => `You can read all of that with "/context-steady expand ${ref}".`,
    ref => `你可以用 “/context-steady expand ${ref}” 阅读全部原文。`,
  ),
  halted: both(
    (problem: string) => `Nothing goes next: ${problem}.`,
    problem => `不会再移出任何内容：${problem}。`,
  ),
  hidingNext: text(
    'What you have hidden is taken out before the next request, and out of the packet too.',
    '你隐藏的内容会在下一次请求之前移除，上下文包里的也一样。',
  ),
  foldsNext: text('Older history folds at the next step.', '较早的历史会在下一步折叠。'),
  foldsAfterDigests: text(
    'Older history folds once its digests are written. That happens beside the work, or between turns.',
    '摘要写好后，较早的历史就会折叠。摘要在后台或两轮之间生成。',
  ),
  blocked: both(
    (reason: string) => `Nothing folds, because ${reason}.`,
    reason => `不会折叠，因为${reason}。`,
  ),
  inactive: both(
    (size: number, start: number) =>
      `No fold is due: the request is ${short(size)} tokens, and folding starts at ${short(start)}.`,
    (size, start) => `还不需要折叠：当前请求 ${short(size)} token，达到 ${short(start)} 才开始折叠。`,
  ),
  tooLittle: text(
    'No fold is due: too little has built up before the newest steps, which always stay.',
    '暂不需要折叠：最近几步总是保留，而在它们之前积累的内容还不多。',
  ),
  digestsFailed: text(
    'A fold is due, but history goes only once a model has digested it, and that has not succeeded yet.',
    '该折叠了，但历史必须先由模型写出摘要才能移出，而摘要还没有生成成功。',
  ),
  cacheFirst: text(
    'A fold is due. Its digests are asked for after the next request, which fills the cache again.',
    '该折叠了。下一次请求会重新填满缓存，之后再生成摘要。',
  ),
  stillNeeded: both(
    (ceiling: number) =>
      `No fold now: the model is likely to read most of it again. At ${short(ceiling)} tokens it happens regardless.`,
    ceiling => `暂不折叠：其中大部分内容模型很可能还要再读。达到 ${short(ceiling)} token 时仍会折叠。`,
  ),
  locked: text('No fold now: another compaction is under way.', '现在不能折叠：另一项压缩正在进行。'),
  doesNotPay: both(
    (gain: number, percent: number, ceiling: number) =>
      `A fold would remove about ${short(gain)} tokens, but does not pay yet: it is ${percent}% of the way there. ` +
      `Before ${short(ceiling)} tokens it happens regardless.`,
    (gain, percent, ceiling) =>
      `折叠可移出约 ${short(gain)} token，但现在还不划算（进度 ${percent}%）。达到 ${short(ceiling)} token 之前一定会折叠。`,
  ),
  modeOff: text('Nothing is stubbed, because mode is off.', '不会缩略工具结果，因为 mode 为 off。'),
  noStubs: text('No tool result is ready for a stub.', '没有可以缩略的工具结果。'),
  stubsNext: both(
    (amount: number, tokens: number) =>
      `Stubs for ${some(amount, 'tool result')} (${short(tokens)} tokens) come at the next step.`,
    (amount, tokens) => `${amount} 条工具结果（${short(tokens)} token）会在下一步缩略。`,
  ),
  stubsAfterPause: both(
    (amount: number, tokens: number, pause: string) =>
      `Stubs for ${some(amount, 'tool result')} (${short(tokens)} tokens) come after a pause of more than ${pause}. ` +
      'Until then the provider has them cached, and a rewrite would cost more than it saves.',
    (amount, tokens, pause) =>
      `停顿超过 ${pause}后，${amount} 条工具结果（${short(tokens)} token）会被缩略。在那之前服务商还缓存着它们，改写得不偿失。`,
  ),
  howToSteer: text(
    '"/context-steady pin <text>" keeps something in view, and "/context-steady now" shrinks the next request.',
    '“/context-steady pin <文字>” 让模型一直记得某件事，“/context-steady now” 精简下一次请求。',
  ),
}
