/** Judges a name by its words alone. */

export const TELLING =
  /pass(?:word|wd|phrase)?|pwd|secret|token|key|credential|auth(?:orization)?|cookie|密码|密钥|令牌/

// These read a name in snake case.
const PASSWORD = /pass(?:word|wd|phrase)|(?:_|db|user|admin)pass|pwd|secret(?:_?key)?|密码/
const TOKEN = /token|credential|(?:api|access|private|signing|encryption|master|licen[cs]e|auth|app|account)_?key/
const STAGE = /(?:_(?:\d+|base|prod|dev|test|live|value))?/
const ENDS_IN_PASSWORD = new RegExp(`(?:${PASSWORD.source})${STAGE.source}$`)
const ENDS_IN_TOKEN = new RegExp(`(?:${TOKEN.source}|auth|authorization|cookie|密钥|令牌)${STAGE.source}$`)
const HOLDS_EITHER = new RegExp(`(?:${PASSWORD.source}|${TOKEN.source})s?(?:_|$)`)
const HOLDS_VAGUE_WORD = /(?:keys?|auth|cookie|^pass)(?:_|$)/
/** Names that say where a credential is kept, or what it is like, and keys and tokens that are no secret. */
const REFERS = /_(?:name|file|path|dir|ref|(?<!secret_)id|arn|type|address|email|at|expiry|length|policy|field|sha)s?$/
const HARMLESS = /(?:existing|pull|tls)_(?:\w+_)?secret|pub(?:lic)?_?key|page_?token/

/**
 * What a name says of its value. Any word can be a `password`, and a `token` is long. `TOKEN_STORE` and
 * `API_KEY_OPENAI` are `possible`, so the value decides. `cacheKey` and `auth-service` are `unlikely`.
 */
export function kindOf(name: string): 'password' | 'token' | 'possible' | 'unlikely' | undefined {
  const snakeCase = name.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[\s./?&#-]/g, '_').toLowerCase()
  if (REFERS.test(snakeCase) || HARMLESS.test(snakeCase) || /^(?:OLDPWD|PWD|pwd|PASS|key)$/.test(name)) return undefined
  if (ENDS_IN_PASSWORD.test(snakeCase) || /_PASSWORD_/.test(name)) return 'password'
  if (ENDS_IN_TOKEN.test(snakeCase)) return 'token'
  if (HOLDS_EITHER.test(snakeCase)) return 'possible'
  if (!HOLDS_VAGUE_WORD.test(snakeCase)) return undefined
  return name === name.toUpperCase() ? 'possible' : 'unlikely'
}
