import { both, text } from './both.ts'

export const hide = {
  hidden: both(
    (what: string) =>
      `Hidden from the model, from the next request on: ${what}, and any digest of it.\n` +
      'The model no longer gets it, and you can still read it. ' +
      'What other messages say about it stays in view, so hide those too if need be.',
    what =>
      `从下一次请求起，模型将看不到：${what}及其摘要。\n模型不会再收到它，你仍然可以阅读。其他消息里提到它的内容仍然可见，如有需要请一并隐藏。`,
  ),
  howToUnhide: both(
    (ref: string) =>
      `"/context-steady unhide ${ref}" lets the model recall it again. /compact fails until you send a message.`,
    ref => `“/context-steady unhide ${ref}” 可让模型重新取回它。发出下一条消息之前，/compact 会失败。`,
  ),
  uploaded: text(
    'DSH itself still uploads the whole log to DeepSeek, hidden text too. To stop that, switch off ' +
      '"Upload Session Log when using the official model API" under Settings, General, in DSH itself.',
    'DSH 自己仍会把完整日志上传给 DeepSeek，包括已隐藏的内容。' +
      '如需停止，请在“设置 → 通用设置”中关闭“在使用官方模型 API 时上传 Session Log”。',
  ),
  unhidden: both(
    (what: string) => `No longer hidden: ${what}.\nThe model can search for it and expand it again.`,
    what => `已取消隐藏：${what}。\n模型可以重新搜索和展开它。`,
  ),
  aResult: text('this result', '这条结果'),
  button: text('Hide from the model', '对模型隐藏'),
}
