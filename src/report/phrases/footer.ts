import { both, short, text } from './both.ts'

export const footer = {
  title: text('Context size and savings', '上下文大小与节省'),
  on: text('on', '已开启'),
  off: text('off', '已关闭'),
  smaller: both(
    (removed: number) => `−${short(removed)} /req`,
    removed => `每次请求 −${short(removed)}`,
  ),
  saved: both(
    (tokens: number) => `${short(tokens)} saved`,
    tokens => `已省 ${short(tokens)}`,
  ),
  dearer: text('dearer so far', '目前更贵'),
  atNextPause: both(
    (tokens: number) => `−${short(tokens)} at the next pause`,
    tokens => `下次停顿后 −${short(tokens)}`,
  ),
  modeAlways: text('⚠ mode always', '⚠ always 模式'),
  holding: text('⏳ at the size limit, so waiting for a digest', '⏳ 已达上限，正在等待摘要'),
  unknownFormat: text('⚠ unknown log format', '⚠ 无法识别的日志格式'),
  paused: both(
    (check: string) => `⚠ paused: self-check failed on ${check}`,
    check => `⚠ 已暂停：自检未通过（${check}）`,
  ),
  attention: text('⚠ needs attention', '⚠ 需要留意'),
  digestsFailing: text('⚠ digests failing', '⚠ 摘要生成失败'),
}
