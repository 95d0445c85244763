import type { FoldBlocker } from '../../core/policy/limits.ts'
import type { Halt, Problem } from '../../core/state/problems.ts'
import { type ByKind, text } from './both.ts'

/** What the codes of our own failures mean. The English message says it already. */
const FAILURE_CODES: Readonly<Record<string, string>> = {
  TIMEOUT: '模型长时间没有响应',
  CUT_OFF: '回复超出了长度限制',
  LOOPED: '模型陷入循环，没有写完',
  BROKE_OFF: '回复中途断开',
  TOO_LONG: '回复过长',
  NO_DIGEST: '模型没有写出摘要',
  BAD_REPLY: '回复里没有可用的摘要',
}

/** Each is a clause, which can follow "because". */
export const problems = {
  'unknown-format': {
    en: ({ version }) => `log format ${version} is unknown to this version, so nothing is written: update the plugin`,
    zh: ({ version }) => `此版本无法识别日志格式 ${version}，因此不写入任何内容，请更新插件`,
  },
  'host-differs': {
    en: ({ finding }) => `the self-check failed on ${finding.name} (${finding.difference}), so nothing is written`,
    zh: ({ finding }) => `自检未通过（${finding.name}：${finding.difference}），因此不写入任何内容`,
  },
  'unreadable-log': text('the log could not be read, so nothing is written', '无法读取日志，因此不写入任何内容'),
  'steady-loaded': text(
    'dsh-context-steady 0.1 is still loaded, so nothing is written: remove it',
    'dsh-context-steady 0.1 仍在运行，因此不写入任何内容，请移除它',
  ),
  disabled: text(
    '"Shrink long conversations" is off in the settings of this plugin (the key enabled)',
    '本插件设置中的“精简长对话”已关闭（配置项 enabled）',
  ),
  off: text('shrinking is off for this conversation (/context-steady off)', '此对话已关闭精简（/context-steady off）'),
  error: { en: ({ message }) => message, zh: ({ message }) => `插件出错：${message}` },
  sidecar: {
    en: ({ message }) => `sidecar: ${message}`,
    zh: ({ message }) => `插件的存储文件（sidecar）出错：${message}`,
  },
  digests: {
    en: ({ message, model }) =>
      `digests are failing: ${message}. They are asked of ${model}. ` +
      'To use another model, change "Digest model" in the settings of this plugin',
    zh: ({ message, model }) =>
      `摘要生成失败：${FAILURE_CODES[message.split(':', 1)[0]!] ?? '请求出错'}（${message}）。` +
      `负责写摘要的是 ${model}，可在本插件设置的“摘要模型”中更换`,
  },
  'unreadable-records': {
    en: ({ count }) => `packet records that are damaged or from a newer version: ${count}`,
    zh: ({ count }) => `有 ${count} 条上下文包记录已损坏，或来自更新的版本`,
  },
  'bad-settings': {
    en: ({ keys }) =>
      'in settings.yaml, these keys under context-steady have a bad value, ' +
      `are unknown or belong in the profile: ${keys.join(', ')}`,
    zh: ({ keys }) =>
      `settings.yaml 中 context-steady 下的这些配置项取值有误、无法识别，或应写在配置文件中：${keys.join(', ')}`,
  },
  refused: {
    en: ({ message, suspect }) =>
      `the provider refused the last request (${message}). If it objects to something in the history, every ` +
      `request will fail until that is hidden: try "/context-steady hide ${suspect}"`,
    zh: ({ message, suspect }) =>
      `服务商拒绝了上一次请求（${message}）。如果原因是历史中的某段内容，隐藏它之前每次请求都会失败：请试试 “/context-steady hide ${suspect}”`,
  },
  'diet-loaded': text(
    'dsh-context-diet is still loaded, so stubs are left to it: remove it',
    'dsh-context-diet 仍在运行，缩略交由它处理，请移除它',
  ),
  'not-offered': {
    en: ({ name, why }) => `${name} is not offered: ${why}`,
    zh: ({ name, why }) => `${name} 不可用：${why}`,
  },
  'key-is-false': { en: ({ key }) => `${key} is false`, zh: ({ key }) => `${key} 为 false` },
  'packet-too-small': {
    en: ({ least }) => `packet.maxTokens is under ${least}`,
    zh: ({ least }) => `packet.maxTokens 小于 ${least}`,
  },
  'no-model-digests': text(
    'digest.llm.enabled is false while prune.requireAuthoritativeDigest is true',
    'digest.llm.enabled 为 false，而 prune.requireAuthoritativeDigest 为 true',
  ),
} satisfies ByKind<Halt | Problem | FoldBlocker>
