import { both, cases, short, some, text } from './both.ts'

export const show = {
  inView: text('In view now', '模型现在能看到的'),
  everything: text('The model sees the whole conversation.', '模型能看到整个对话。'),
  yourMessages: both(
    (kept: number, clipped: number, out: number) =>
      `Your messages: ${kept} word for word, ${clipped} clipped, ${out} out of view.`,
    (kept, clipped, out) => `你的消息：${kept} 条逐字保留，${clipped} 条被截短，${out} 条模型不可见。`,
  ),
  firstMessage: cases({
    kept: ['Your first message is in view, word for word.', '模型仍能看到你的第一条消息，一字不差。'],
    clipped: ['Your first message is in view only in part.', '模型只能看到你第一条消息的一部分。'],
    out: ['Your first message is out of view.', '模型已看不到你的第一条消息。'],
  }),
  pins: both(
    (seen: number, unsent: number) => `Pins: ${seen} in view, ${unsent} not sent yet. "/context-diet pins" lists them.`,
    (seen, unsent) => `固定内容：${seen} 条模型可见，${unsent} 条尚未发送。“/context-diet pins” 可以列出。`,
  ),
  outOfView: text('Out of view now', '模型现在看不到的'),
  folded: both(
    (turns: string, ref: string) =>
      `Answers and tool results from ${turns} are folded: the packet has digests in their place. Their ref is ${ref}`,
    (turns, ref) => `${turns}中较早的回答和工具结果已折叠，由上下文包里的摘要代替。引用：${ref}`,
  ),
  summarised: both(
    (turns: string, ref: string) => `A compaction summary has replaced history from ${turns}. Its ref is ${ref}`,
    (turns, ref) => `${turns}中较早的内容已被压缩总结取代。引用：${ref}`,
  ),
  stubbed: both(
    (amount: number) => `${some(amount, 'tool result')} shortened to a stub:`,
    amount => `${amount} 条工具结果已缩略：`,
  ),
  pruned: both(
    (amount: number) => `${some(amount, 'tool result')} shortened by DSH or another plugin.`,
    amount => `${amount} 条工具结果被 DSH 或其他插件截短。`,
  ),
  aResult: text('a result', '一条结果'),
  earlierResults: both(
    (amount: number) => `and ${amount} before these:`,
    amount => `此前还有 ${amount} 条：`,
  ),
  howToExpand: text(
    'The model can get any of it back. So can you, with "/context-diet expand <turn or ref>".',
    '模型可以取回其中任何内容；你也可以用 “/context-diet expand <轮次或引用>” 查看。',
  ),
  next: text('What goes next', '即将移出的内容'),
  halted: both(
    (problem: string) => `Nothing goes next: ${problem}.`,
    problem => `不会再移出任何内容：${problem}。`,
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
      `No fold yet: the request is ${short(size)} tokens, and folding starts at ${short(start)}.`,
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
    '"/context-diet pin <text>" keeps something in view, and "/context-diet now" shrinks the next request.',
    '“/context-diet pin <文字>” 让模型一直记得某件事，“/context-diet now” 精简下一次请求。',
  ),
}
