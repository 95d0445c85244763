import type { Route } from '../../log/message.ts'

/** Who bills for a route, as far as its provider's id and its endpoint tell. */
export type Seller = 'deepseek' | 'anthropic' | 'local' | 'subscription' | 'other'

const MAKER_HOSTS = new Map<string, Seller>([
  ['api.deepseek.com', 'deepseek'],
  ['api.anthropic.com', 'anthropic'],
])

/** The ids that DSH gives the makers' own routes. They count only where the endpoint is unknown. */
const MAKER_PROVIDERS = new Map<string, Seller>([
  ['deepseek-official', 'deepseek'],
  ['deepseek-account', 'deepseek'],
  ['deepseek', 'deepseek'],
  ['anthropic', 'anthropic'],
])

const LOCAL_PROVIDER = /^(?:ollama|lm-?studio|llama[.-]?cpp|vllm|local)$/i
const LOCAL_NAME = /^[^.:]+$|\.(?:localhost|local|lan|internal)$/
const PRIVATE_IPV4 = /^(?:(?:0|10|127)\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+$/
const PRIVATE_IPV6 = /^\[(?:::1\]|f[cd][\da-f]{2}:)/

/** The catalog gives several of these a price per token, which their subscribers do not pay. */
const PLAN_PROVIDER = /^(?:github-copilot|openai-codex|opencode-go)$|-coding\b|-plan\b/i
const PLAN_ENDPOINT = /\bcoding\b|\btoken-plan\b/

/** Whether `hostname` is this machine, or on a private network. */
function isLocal(hostname: string): boolean {
  return [LOCAL_NAME, PRIVATE_IPV4, PRIVATE_IPV6].some(pattern => pattern.test(hostname))
}

export function sellerOf({ provider }: Route, endpoint: string | undefined): Seller {
  if (PLAN_PROVIDER.test(provider)) return 'subscription'
  if (!endpoint) return LOCAL_PROVIDER.test(provider) ? 'local' : (MAKER_PROVIDERS.get(provider) ?? 'other')
  const url = URL.parse(endpoint)
  if (!url) return 'other'
  if (isLocal(url.hostname)) return 'local'
  if (PLAN_ENDPOINT.test(url.hostname + url.pathname)) return 'subscription'
  return MAKER_HOSTS.get(url.hostname) ?? 'other'
}
