import { both, text } from './both.ts'

/**
 * The names of checks and the host's own errors stay as they are, since the report is for those who mend the plugin.
 */
export const doctor = {
  unknownVersion: text('(version unknown)', '（版本未知）'),
  versions: both(
    (plugin: string, host: string, format: number, runtime: string) =>
      `${plugin}; DSH ${host}, log format ${format}; ${runtime}`,
    (plugin, host, format, runtime) => `${plugin}；DSH ${host}，日志格式 ${format}；${runtime}`,
  ),
  writing: text('Writing: on', '写入：开启'),
  notWriting: both(
    (problem: string) => `Writing: off, because ${problem}`,
    problem => `写入：关闭，因为${problem}`,
  ),
  checkFailed: text('the self-check failed', '自检未通过'),
  passed: both(
    (checks: string) => `Self-check passed: ${checks || 'nothing'}`,
    checks => `自检通过：${checks || '无'}`,
  ),
  failed: both(
    (check: string, difference: string) => `FAILED ${check}: ${difference}. Nothing is written.`,
    (check, difference) => `未通过 ${check}：${difference}。不写入任何内容。`,
  ),
  without: both(
    (check: string, difference: string, feature: string) =>
      `Without ${check}: ${difference}. This costs only ${feature}.`,
    (check, difference, feature) => `缺少 ${check}：${difference}。只影响 ${feature}。`,
  ),
  route: both(
    (route: string | undefined) => `Route: ${route ?? 'none yet'}`,
    route => `模型：${route ?? '还没有'}`,
  ),
  prices: both(
    (hit: number, miss: number, output: number, notional: boolean, source: string) =>
      `Prices: hit ${hit}, miss ${miss}, ` +
      `output ${output} dollars a million tokens${notional ? ', for planning only' : ''}. Source: ${source}`,
    (hit, miss, output, notional, source) =>
      `价格（美元/百万 token）：命中 ${hit}，未命中 ${miss}，输出 ${output}${notional ? '，仅用于规划' : ''}。来源：${source}`,
  ),
  lifetime: both(
    (duration: string) => `Cache lifetime: ${duration}`,
    duration => `缓存有效期：${duration}`,
  ),
  rewriters: both(
    (names: string) => `Others that may rewrite history: ${names || 'none seen'}`,
    names => `其他可能改写历史的插件：${names || '未发现'}`,
  ),
  lastError: both(
    (errors: string) => `Last error: ${errors || 'none'}`,
    errors => `最近的错误：${errors || '无'}`,
  ),
  next: text(
    'This holds no text of the conversation, so you can paste it into a bug report.',
    '以上不含任何对话内容，可以直接贴进问题报告。',
  ),
}
