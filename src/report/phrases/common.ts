import { both, some, text } from './both.ts'

/** In the largest unit that holds it exactly. */
function split(ms: number): [amount: number, unit: 'hour' | 'minute' | 'second'] {
  const minutes = Math.round(ms / 60_000)
  if (minutes >= 120 && minutes % 60 === 0) return [minutes / 60, 'hour']
  return minutes >= 1 ? [minutes, 'minute'] : [Math.round(ms / 1000), 'second']
}

const UNITS = { hour: '小时', minute: '分钟', second: '秒' }

export const common = {
  /** For `Intl`. */
  locale: text('en', 'zh-CN'),
  duration: both(
    (ms: number) => some(...split(ms)),
    ms => `${split(ms)[0]} ${UNITS[split(ms)[1]]}`,
  ),
  list: both(
    (items: readonly string[]) => items.join(', '),
    items => items.join('、'),
  ),
  sentences: both(
    (items: readonly string[]) => items.filter(Boolean).join(' '),
    items => items.join(''),
  ),
  turns: both(
    (first: number, last: number = first) => (first === last ? `turn ${first}` : `turns ${first}-${last}`),
    (first, last = first) => (first === last ? `第 ${first} 轮` : `第 ${first}-${last} 轮`),
  ),
  loading: text('Loading…', '正在加载…'),
  retrying: both(
    (error: string) => `This could not be loaded (${error}). Trying again…`,
    error => `加载失败（${error}），正在重试…`,
  ),
  notLoaded: text('This view could not be loaded. Reload the page to try again.', '此视图加载失败。请刷新页面重试。'),
  close: text('Close', '关闭'),
  cancel: text('Cancel', '取消'),
  showMore: both(
    (left: number) => `Show more (${left} left)`,
    left => `显示更多（还有 ${left} 条）`,
  ),
}
