import { both, cases, short, some, text } from './both.ts'

export const tab = {
  title: text('Context', '上下文'),
  sections: cases({
    request: ['In view', '当前上下文'],
    words: ['Your words', '你的消息'],
    work: ['Open work', '未完成'],
    pins: ['Pins', '固定内容'],
    search: ['Search', '搜索'],
  }),
  sectionsLabel: text('Sections of the Context tab', '上下文标签页的栏目'),
  notDelivered: both(
    (error: string) => `DSH did not run the command (${error}). Try again.`,
    error => `DSH 没有执行该命令（${error}）。请重试。`,
  ),
  original: text('Original', '原文'),
  pin: text('Pin', '固定'),

  size: both(
    (size: number, ceiling: number) => `The model sees about ${short(size)} tokens. The ceiling is ${short(ceiling)}.`,
    (size, ceiling) => `模型现在看到约 ${short(size)} token，上限是 ${short(ceiling)}。`,
  ),
  shrink: text('Shrink now', '立即精简'),
  turnOff: text('Turn off for this conversation', '在此对话中关闭'),
  turnOn: text('Turn on', '开启'),
  isOff: text('Shrinking is off for this conversation.', '此对话已关闭精简。'),
  parts: cases({
    preamble: ['System prompt and tools', '系统提示与工具'],
    packet: ['The packet, in place of older history', '上下文包（代替较早的历史）'],
    summary: ["DSH's compaction summary", 'DSH 的压缩总结'],
    words: ['Your messages, outside the packet', '你的消息（未折叠）'],
    assistant: ['Answers and tool calls', '回答与工具调用'],
    result: ['Tool results', '工具结果'],
    stub: ['Old tool results, cut to stubs', '旧工具结果的缩略'],
    note: ['Recalled passages and pins', '找回的段落与固定内容'],
    context: ['Instructions and other context', '指令及其他上下文'],
  }),
  packet: text('Inside the packet', '上下文包的内容'),
  packetIntro: text(
    'In place of older history, the model reads this text: your own words, and digests, ' +
      'which are short notes on the rest. ' +
      'A wrong digest can be corrected under Open work.',
    '模型读到的就是下面的文字，用来代替较早的历史：你的原话，以及其余内容的摘要。摘要如有错误，可在“未完成”里更正。',
  ),
  layers: cases({
    opening: ['How to read it', '阅读说明'],
    user_words: ['Your pins and your own words', '固定内容与你的原话'],
    whole: ['The whole packet', '整个上下文包'],
    open_items: ['Plans and open work', '计划与未完成的事项'],
    checkpoint: ['Digests of older turns', '较早轮次的摘要'],
    recent_digests: ['Digests of recent turns', '最近轮次的摘要'],
    working_set: ['Files, commands and sources', '文件、命令与来源'],
    recall: ['How to get the rest back', '如何取回其余内容'],
  }),
  pinsComing: text(
    'The next request also tells the model of a change to your pins.',
    '下一次请求还会把固定内容的变动告知模型。',
  ),

  rules: text('Rules in force', '现行规则'),
  rulesIntro: text(
    'What you asked for that holds beyond one task. A later message of yours ends a rule. ' +
      'The list learns of both when a message is digested.',
    '你提出的、不只针对一件事的要求。你之后的消息可以撤回规则；消息写成摘要后，此列表才会更新。',
  ),
  noRules: text('No digest has found a rule so far.', '到目前为止，摘要没有发现规则。'),
  withdrawnRules: text('Rules that you withdrew or changed', '你已撤回或修改的规则'),
  withdrawnIn: both(
    (turn: number, words: string) => `In turn ${turn} you said: ${words}`,
    (turn, words) => `你在第 ${turn} 轮说：${words}`,
  ),
  yourMessages: text('Your messages', '逐条消息'),
  noMessages: text('There is none.', '没有这样的消息。'),
  filter: text('Which messages to list', '要列出哪些消息'),
  all: text('All', '全部'),
  visibilities: cases({
    kept: ['Kept', '完整保留'],
    clipped: ['Clipped', '被截短'],
    out: ['Out of view', '模型不可见'],
  }),
  visibilityIntro: text(
    'Kept means that the model sees it word for word. Of a clipped one it sees parts: the start and the end. ' +
      'It can still search for one that is out of view.',
    '“完整保留”表示模型能逐字看到；“被截短”表示只能看到一部分，即开头和结尾；不可见的消息，模型仍然可以搜索到。',
  ),

  workIntro: text('What was begun or put off, and has not been seen to end.', '已开始或已推迟、尚未完成的事项。'),
  noWork: text('Nothing is known to be open.', '没有已知的未完成事项。'),
  work: cases({
    plan: ['The approved plan', '已批准的计划'],
    todo: ['Todo list', '待办清单'],
    job: ['Running in the background', '后台运行中'],
    refusal: ['Calls that you refused', '你拒绝过的调用'],
    risk: ['Risks, as digests have them', '摘要中记下的风险'],
    next: ['Left to do, as digests have it', '摘要中记下的待办'],
    answer: ['Answers that are kept whole', '完整保留的回答'],
    decision: ['Decided', '决定'],
    finding: ['Found', '发现'],
    action: ['Done', '已完成'],
  }),
  correct: text('Correct this', '更正'),
  whatIsTrue: text('What is true instead', '正确的说法'),
  saveCorrection: text('Save the correction', '保存更正'),

  pinsIntro: text(
    'The model keeps a pin in view, word for word, however much is folded. ' +
      'Write a note here, or pin a passage from Search, Your words or any original.',
    '无论折叠多少次，模型都能逐字看到固定内容。可以在这里写一条备注，也可以从“搜索”“你的消息”或任何原文中固定一段。',
  ),
  note: text('A note for the model', '给模型的备注'),
  pinNote: text('Pin this note', '固定这条备注'),
  pinNumber: both(
    (number: number) => `Pin ${number}`,
    number => `第 ${number} 条`,
  ),
  unpin: text('Unpin', '取消固定'),
  notSentYet: text('Not sent yet', '尚未发送'),

  query: text('Search the whole conversation', '搜索整个对话'),
  queryHint: text(
    'Ask a question or give keywords. Narrow it with turn:3-9, speaker:user or file:app.ts.',
    '可以提问，也可以输入关键词。用 turn:3-9、speaker:user 或 file:app.ts 缩小范围。',
  ),
  search: text('Search', '搜索'),
  hits: both(
    (amount: number) => some(amount, 'hit'),
    amount => `${amount} 条结果`,
  ),
  inView: text('In view', '模型可见'),

  originalTitle: text('The original text', '原文'),
  previous: text('Previous page', '上一页'),
  next: text('Next page', '下一页'),
  pinPage: text('Pin this page', '固定此页'),
  pinSelection: text('Pin the selection', '固定所选文字'),
  selectToPin: text('Select some text to pin only that.', '选中一部分文字，即可只固定那一部分。'),
}
