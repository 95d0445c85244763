import { both, cases, short, some, text, whole } from './both.ts'

const HELP_EN = `Usage: /context-steady [command]. Without one, it prints status.

See
  show: what the model sees, what is gone, and what goes next
  search <words>: find any earlier text. Filters: turn:3-9, speaker:user, file:app.ts
  expand <turn or ref>: read the original
Steer
  pin <text or ref>: keep a note or a passage in view, word for word
  note <text>: the same, for a text that looks like a turn or a ref
  pins, unpin <number>: list the pins, and remove one
  correct <wrong words> => <what is true>: replace a wrong line of a digest
  rule <turn or ref>: make your message a rule
  end <id>, restore <id>: end a rule or a note, such as n12, and put it back
  hide <turn or ref>, unhide <turn or ref>: keep a text from the model, and allow it again
  now: shrink the next request
  off, on: stop shrinking this conversation, and start again
Across the conversations of this workspace
  remember <text>, forget <number>, memory: keep your words for all of them, drop one, and list them
  continue [title or number]: in a new conversation, take over from the latest, or the one named
  memory on, memory off: let the model search and recall the other conversations, or not
Tune stubs, which shorten old tool results
  keep <1-500>: a result gets no stub until this many assistant messages follow it
  ttl <minutes|auto>: how long the provider's cache lives
  mode <cold|always|off>: stub once that cache has expired, at every step, or never
Other
  doctor: a report for bug reports, with no text of the conversation

A fold replaces older history with one packet: your own words, and digests of the rest. Nothing is deleted.
The ceiling and the main switch are in DSH's settings, under Plugins.`

const HELP_ZH = `用法：/context-steady [命令]。不带命令时显示状态。

查看
  show：模型能看到什么、看不到什么、接下来会移出什么
  search <关键词>：搜索任何早先的文本。筛选：turn:3-9、speaker:user、file:app.ts
  expand <轮次或引用>：阅读原文
调整
  pin <文字或引用>：把一条备注或一段原文逐字固定，让模型始终可见
  note <文字>：同上，用于看起来像轮次或引用的文字
  pins、unpin <编号>：列出固定内容、取消其中一条
  correct <错误的话> => <正确的说法>：更正摘要里写错的一行
  rule <轮次或引用>：把你的一条消息设为规则
  end <编号>、restore <编号>：结束一条规则或笔记（如 n12）、恢复它
  hide <轮次或引用>、unhide <轮次或引用>：对模型隐藏一段内容、取消隐藏
  now：精简下一次请求
  off、on：在此对话中暂停、恢复精简
跨对话（同一工作区）
  remember <文字>、forget <编号>、memory：让所有对话记住一句话、删除一条、列出全部
  continue [标题或编号]：在新对话中接手最近的或指定的对话
  memory on、memory off：允许或禁止模型搜索、找回其他对话的内容
设置缩略（把旧的工具结果换成几行提示）
  keep <1-500>：一条结果之后再有这么多条助手消息，才会缩略它
  ttl <分钟|auto>：服务商的缓存能保留多久
  mode <cold|always|off>：缓存失效后缩略、每一步都缩略、从不缩略
其他
  doctor：用于反馈问题的报告，不含对话内容

折叠是把较早的历史换成一个上下文包，里面是你的原话和其余内容的摘要。任何内容都不会被删除。
上限和总开关在 DSH 设置的“插件”中。`

export const replies = {
  description: text('See or steer what the model has in view', '查看或调整模型能看到的内容'),
  alias: text('The same as /context-steady', '与 /context-steady 相同'),
  hint: text(
    'show | pin … | search … | expand … | now | off | on | help',
    'show | pin … | search … | expand … | now | off | on | help',
  ),
  help: text(HELP_EN, HELP_ZH),
  seeShow: text(
    '"/context-steady show" says what the model sees, and what goes next.',
    '“/context-steady show” 说明模型能看到什么、接下来会移出什么。',
  ),
  seeDoctor: text(
    'If it happens again, report it with the output of "/context-steady doctor".',
    '如果再次出现，请附上 “/context-steady doctor” 的输出反馈问题。',
  ),

  tooLong: both(
    (chars: number, limit: number) =>
      `Nothing changed: that is ${whole(chars)} characters, and the limit is ${whole(limit)}.`,
    (chars, limit) => `未作更改：输入有 ${whole(chars)} 个字符，最多 ${whole(limit)} 个。`,
  ),
  shortenIt: text(
    'Shorten it. To pin a longer text, send it as a message and pin its turn.',
    '请缩短一些。要固定更长的文字，可先作为消息发送，再固定那一轮。',
  ),
  unknownVerb: both(
    (given: string) => `Nothing changed: ${given} is not a command.`,
    given => `未作更改：${given} 不是可用的命令。`,
  ),
  needlessValue: both(
    (verb: string, given: string) => `Nothing changed: ${verb} takes nothing after it, and got ${given}.`,
    (verb, given) => `未作更改：${verb} 后面不需要其他内容，却收到了 ${given}。`,
  ),
  badValue: both(
    (verb: string, wanted: string, given: string | undefined) =>
      `Nothing changed: ${verb} takes ${wanted}, and got ${given ?? 'nothing'}.`,
    (verb, wanted, given) => `未作更改：${verb} 后面应是${wanted}，${given ? `收到的却是 ${given}` : '但没有填写'}。`,
  ),
  wanted: cases({
    keep: ['a whole number from 1 to 500', ' 1 到 500 之间的整数'],
    ttl: ['whole minutes from 1 minute to 24 hours, or auto', ' 1 分钟到 24 小时之间的整分钟数，或 auto'],
    mode: ['cold, always or off', ' cold、always 或 off'],
    args: ['on or off', ' on 或 off'],
    search: ['words to look for', '要搜索的词'],
    expand: ['a turn or a ref', '轮次或引用'],
    hide: ['a turn or a ref', '轮次或引用'],
    unhide: ['a turn or a ref', '轮次或引用'],
    pin: ['a note, a turn or a ref', '一条备注、轮次或引用'],
    note: ['the text to pin', '要固定的文字'],
    rule: ['a turn or a ref', '轮次或引用'],
    end: ['the id of a rule or a note', '规则或笔记的编号'],
    restore: ['the id of a rule or a note', '规则或笔记的编号'],
    remember: ['the words to keep', '要记住的话'],
    forget: ['a number from the list that "memory" gives', ' memory 所列的编号'],
    memory: ['on, off or nothing', ' on、off，或留空'],
    unpin: ['the number of a pin', '固定内容的编号'],
    correct: [
      'the wrong words, then =>, then what is true (or a longer ==>, if they hold an arrow)',
      '错误的话、=> 和正确的说法（文字本身含箭头时改用更长的 ==>）',
    ],
  }),
  examples: cases({
    keep: ['keep 20', 'keep 20'],
    ttl: ['ttl 10m', 'ttl 10m'],
    mode: ['mode cold', 'mode cold'],
    args: ['args on', 'args on'],
    search: ['search connection timeout', 'search 连接超时'],
    expand: ['expand 2', 'expand 2'],
    hide: ['hide 4', 'hide 4'],
    unhide: ['unhide 4', 'unhide 4'],
    pin: ['pin Never change the public API', 'pin 不要改动公开接口'],
    note: ['note Never change the public API', 'note 不要改动公开接口'],
    rule: ['rule 4', 'rule 4'],
    end: ['end n12', 'end n12'],
    restore: ['restore n12', 'restore n12'],
    remember: ['remember Never use uv in this repo', 'remember 这个仓库不要用 uv'],
    forget: ['forget 1', 'forget 1'],
    memory: ['memory on', 'memory on'],
    unpin: ['unpin 1', 'unpin 1'],
    correct: ['correct the port is 80 => The port is 8443', 'correct 端口是 80 => 端口是 8443'],
  }),
  forExample: both(
    (input: string) => `For example: /context-steady ${input}`,
    input => `例如：/context-steady ${input}`,
  ),

  args: text(
    'Nothing changed. DSH cannot rewrite the arguments of a call in place, so stubs leave them alone.\n' +
      'A fold removes them with the rest of the step, and "/context-steady now" asks for one.',
    '未作更改。DSH 无法就地改写工具调用的参数，所以缩略不会动它们。\n折叠会把参数连同整个步骤一起移出；“/context-steady now” 可以要求折叠。',
  ),
  turnedOff: text(
    'Off for this conversation: nothing more is folded or stubbed, and no new pin or recalled text is sent.\n' +
      'What is already folded stays so. "/context-steady on" starts it again.',
    '已在此对话中关闭：不再折叠、缩略，也不再发送新的固定内容和找回的段落。\n已经折叠的内容保持不变。“/context-steady on” 可重新开启。',
  ),
  turnedOn: text('On for this conversation.', '已在此对话中开启。'),
  keep: both(
    (amount: number) =>
      `In this conversation, results of the last ${some(amount, 'assistant message')} get no stub below the ceiling.`,
    amount => `在此对话中，只要未达上限，最近 ${amount} 条助手消息的工具结果就不会缩略。`,
  ),
  ttl: both(
    (duration: string) => `In this conversation, the cache counts as cold after a pause of ${duration}.`,
    duration => `在此对话中，停顿 ${duration}后即视为缓存失效。`,
  ),
  ttlAuto: text(
    "In this conversation, the cache's lifetime is worked out from the provider and the hits that it reports.",
    '在此对话中，缓存有效期将根据服务商及其报告的命中情况自动推算。',
  ),
  modes: cases({
    cold: [
      'In this conversation, stubs wait until the cache is cold, or the ceiling is reached.',
      '在此对话中，缓存失效或达到上限时才缩略。',
    ],
    always: [
      'In this conversation, stubs come at every step, which costs more on a provider with a cache.',
      '在此对话中，每一步都会缩略；如果服务商有缓存，这样更贵。',
    ],
    off: ['In this conversation, nothing more is stubbed.', '在此对话中，不再缩略工具结果。'],
  }),
  notFolds: text(
    'This does not stop folds, which still remove older history. "/context-steady off" stops both, ' +
      'and a pin keeps one thing.',
    '这不会阻止折叠，较早的历史仍会被移出。“/context-steady off” 可把两者都停掉；要留住某一项内容，请用 pin。',
  ),

  nowFolds: text(
    'The next request will be smaller: older history folds before it is sent.',
    '下一次请求会变小：发送之前会先折叠较早的历史。',
  ),
  nowDigests: text(
    'Older history needs digests first, which can take a minute. It folds at the first step after they arrive.',
    '较早的历史需要先生成摘要，可能需要一分钟。摘要完成后的第一步就会折叠。',
  ),
  nowStubs: both(
    (amount: number, tokens: number) =>
      `The next request will be about ${short(tokens)} tokens smaller: ` +
      `stubs replace ${some(amount, 'old tool result')}.`,
    (amount, tokens) => `下一次请求会减少约 ${short(tokens)} token：${amount} 条旧的工具结果会被缩略。`,
  ),
  goOn: text(
    'Go on as usual. A change breaks the cache once, so that one request may cost more.',
    '照常继续即可。改动会让缓存失效一次，所以那一次请求可能贵一些。',
  ),
  nothingCanGo: text('There is nothing to shrink now.', '现在没有可以精简的内容。'),
  tooLittleToFold: text(
    'There is too little to fold: the newest steps and the last answer always stay.',
    '可折叠的内容太少：最近几步和最后一条回答总是保留。',
  ),
}
