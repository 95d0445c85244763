import { text } from './both.ts'

/** Our rows in Chat. */
export const chat = {
  folded: text('Older history was summarised here', '较早的历史在此处换成了摘要'),
  seeFold: text('See what the model kept', '查看模型保留了什么'),
  searched: text('Search earlier history', '搜索早先的历史'),
  expanded: text('Read the original text', '读取原文'),
  checked: text('Check the context size', '查看上下文大小'),
  running: text('Running…', '正在运行…'),
  failed: text('Failed', '失败'),
}
