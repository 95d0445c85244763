import { both, cases, text } from './both.ts'

export const money = {
  /** Each completes "No cost is shown, because". */
  noCostReasons: cases({
    local: [
      'this conversation has used a local endpoint, which has no price per token',
      '此对话用过本地端点，它不按 token 计价',
    ],
    subscription: [
      'this conversation has used a subscription, which has no price per token',
      '此对话用过订阅服务，它不按 token 计价',
    ],
    free: ['this conversation has used a free model', '此对话用过免费模型'],
    unknown: [
      'this conversation has used a route whose price is not known; the prices key in the config can give it',
      '此对话用过价格未知的模型；可在配置项 prices 中填写价格',
    ],
    unreported: ['the provider does not report its usage or its cache hits', '服务商没有报告用量或缓存命中'],
  }),
  noCost: both(
    (reason: string) => `No cost is shown, because ${reason}.`,
    reason => `不显示费用，因为${reason}。`,
  ),
  /** Each completes "at … prices". */
  priceNames: cases({
    configured: ['configured', '自定义'],
    catalog: ['catalog', '模型目录'],
    sonnet: ['Anthropic', 'Anthropic'],
    'no-request': ['generic', '通用'],
    unknown: ['generic', '通用'],
    local: ['local', '本地'],
    subscription: ['subscription', '订阅'],
    free: ['free', '免费'],
  }),
  priceSources: cases({
    catalog: ["DSH's model catalog", 'DSH 的模型目录'],
    sonnet: ["the plugin's own prices for Claude Sonnet", '插件内置的 Claude Sonnet 价格'],
    'no-request': ['a guess, until the first request', '首次请求之前的估计值'],
    unknown: [
      "a guess, since DSH's model catalog has no price for this route",
      '估计值，DSH 的模型目录里没有此模型的价格',
    ],
    local: ['a local endpoint, which has no price per token', '本地端点，不按 token 计价'],
    subscription: ['a subscription, which has no price per token', '订阅服务，不按 token 计价'],
    free: ['a free model, which has no price per token', '免费模型，不按 token 计价'],
  }),
  deepSeekSource: text(
    "DeepSeek's price list of December 2026, at half price off-peak",
    'DeepSeek 2026 年 12 月的价目表，非高峰时段半价',
  ),
  deepSeekPeakSource: text(
    "DeepSeek's price list of December 2026, at peak, since DSH does not say which endpoint is in use",
    'DeepSeek 2026 年 12 月的价目表；DSH 未说明所用端点，故按高峰价计',
  ),
  configuredSource: both(
    (key: string) => `"${key}" under prices in the config`,
    key => `配置项 prices 中的 ${key}`,
  ),
  atPrices: both(
    (names: readonly string[], sources: readonly string[]) =>
      `at ${names.join(' and ')} prices (${sources.join('; ')})`,
    (names, sources) => `按“${names.join('”和“')}”价格计算（${sources.join('；')}）`,
  ),
}
