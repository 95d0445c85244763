/** A seeded source of numbers from 0 up to 1. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0 || 1
  return () => {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    return (state >>> 0) / 2 ** 32
  }
}

export const choose = (random, items) => items[Math.floor(random() * items.length)]

const WORDS = (
  'the a of and to in that with for on as at by from this which then some other more ' +
  'time work part case point thing way place group number line side form kind'
).split(' ')

/** `count` words that are one token each and hold no fact. */
export function filler(count, seed = 0) {
  const random = seeded(seed)
  return Array.from({ length: count }, () => choose(random, WORDS)).join(' ')
}

/** About `chars` characters of plain lines. */
export function prose(chars, seed = 0) {
  return Array.from({ length: Math.ceil(chars / 45) }, (_, line) => filler(14, seed * 7919 + line))
    .join('\n')
    .slice(0, chars)
}

const HAN =
  '我们需要检查这个模块的配置然后修改数据结构以及接口返回值测试已经通过但是日志里还有警告缓存请求用户文件函数类型错误处理性能问题'

export function chinese(chars, seed = 0) {
  const random = seeded(seed)
  return Array.from({ length: chars }, (_, at) => {
    if (at % 40 === 39) return '\n'
    return at % 13 === 12 ? '，' : choose(random, HAN)
  }).join('')
}
