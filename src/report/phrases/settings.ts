import { both, text, whole } from './both.ts'

export const settings = {
  title: text('Context Steady', 'Context Steady'),
  description: text(
    'These apply to every conversation, from its next step.',
    '这些设置适用于所有对话，从下一步起生效。',
  ),
  enabled: text('Shrink long conversations', '精简长对话'),
  enabledHint: text('When it is off, what has been summarised stays so.', '关闭后，已换成摘要的内容保持不变。'),
  ceiling: text('Size limit, in tokens', '大小上限（token）'),
  ceilingHint: text(
    'The ceiling that requests are kept under. A model with a small window gets a lower one.',
    '插件会精简请求，使其不超过此大小。窗口较小的模型，上限会相应降低。',
  ),
  badCeiling: both(
    (least: number) => `Give a number of at least ${whole(least)}, such as 180000 or 180k.`,
    least => `请填写不小于 ${whole(least)} 的数字，例如 180000、180k 或 18万。`,
  ),
  recall: text('Automatic recall', '自动找回'),
  recallHint: text(
    "When you ask about something out of the model's view, the passages go to it with your message. " +
      'Whether other conversations are used is set under Memory, in the Context tab.',
    '问到模型看不到的内容时，相关段落会随你的消息一起发给模型。是否使用其他对话，在“上下文”标签页的“记忆”中设置。',
  ),
  model: text('Digest model', '摘要模型'),
  modelHint: text(
    "It writes the summaries. The conversation's own is usually the cheapest, as it has the history cached.",
    '负责写摘要。对话本身的模型通常最便宜，因为它已缓存了历史。',
  ),
  same: text('Same as the conversation', '与对话相同'),
  footer: text('Show the footer', '显示底部状态栏'),
  footerHint: text('The 🥗 line under the message box.', '输入框下方的 🥗 那一行。'),
  save: text('Save', '保存'),
  reset: text('Reset', '重置'),
  unsaved: text('Not saved yet.', '尚未保存。'),
  saved: text('Saved.', '已保存。'),
  notSaved: text(
    'DSH did not save this. Check that its settings file can be written, and try again.',
    'DSH 没有保存这些设置。请确认它的设置文件可写，然后重试。',
  ),
  readOnly: text(
    'These settings cannot be changed from here. Set them in the profile.',
    '无法在此处更改这些设置，请在 profile 中设置。',
  ),
}
