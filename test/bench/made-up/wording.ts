/** What is said in a made-up conversation. A `subject` is `{ topic, file, name, helper }`: the work in hand. */

const GOALS = [
  '支持分页',
  '加上重试',
  '去掉重复查询',
  '补上参数校验',
  '处理空值',
  '改成批量写入',
  '加上超时',
  '统一错误码',
]
const SYMPTOMS = ['偶尔返回空列表', '在并发时重复写入', '数据量大时很慢', '跨天之后结果不对', '失败后没有回滚']

const REQUESTS = [
  ({ topic, name, goal }) => `接下来做${topic}模块，给 ${name} ${goal}，改完跑一下测试。`,
  ({ topic, name, symptom }) => `测试同事反馈${topic}这边${symptom}，应该是 ${name} 的问题，你查一下原因再修。`,
  ({ topic, file, goal }) => `继续按计划来。${topic}的 ${file} 需要${goal}，相关文档也同步一下。`,
  ({ topic, goal }) => `好的，那${topic}部分也${goal}吧，注意不要改动对外的接口。`,
  () => '继续',
]

const NOTES = [
  ({ topic, name, goal, count }) => `${topic}模块的 \`${name}\` 需要${goal}，单次最多处理 ${count} 条记录。`,
  ({ name, helper, count }) => `\`${name}\` 先调用 \`${helper}\`，超过 ${count} 毫秒就放弃并记录日志。`,
  ({ name, symptom, count }) => `已知 \`${name}\` ${symptom}，目前在 ${count} 条数据时可以复现。`,
  ({ file, name, count }) => `\`${file}\` 里的 \`${name}\` 保持向后兼容，旧数据保留 ${count} 天。`,
  ({ topic, helper, count }) => `${topic}的状态只能通过 \`${helper}\` 修改，缓存时间为 ${count} 秒。`,
]

/** DeepSeek thinks in both languages, and the real logs' tokens per character suggest mostly in English. */
const THOUGHTS = [
  ({ name, helper }) => `Let me think about how ${name} uses ${helper}, and whether the order of the calls matters.`,
  ({ file }) => `I should keep the change in ${file} small, because other callers depend on what it returns today.`,
  ({ name, count }) => `Wait, if there are ${count} rows then ${name} would go through the loop once more than needed.`,
  ({ helper }) => `Actually, ${helper} may already handle this case. If so, a second check would only hide the cause.`,
  ({ count }) => `One option is to stop after ${count} attempts; another is to let the caller decide. Hmm.`,
  ({ goal }) => `The user asked for "${goal}", so I need to be sure that the existing behaviour stays the same.`,
  () => 'That looks right so far, but the tests will tell me whether I have missed an edge case here.',
  ({ topic, name, symptom }) => `${topic}这边${symptom}，先确认 ${name} 的输入是不是符合预期。`,
  ({ helper, goal }) => `如果要${goal}，${helper} 的返回值也得跟着调整，否则调用方会出错。`,
  ({ file }) => `先把 ${file} 改完，再回头看文档里有没有需要同步的地方。`,
  ({ count }) => `这里有个边界情况：正好 ${count} 条的时候最后一批是空的，不能当成失败。`,
]

function fill(dice, templates, subject) {
  const details = { goal: dice.pick(GOALS), symptom: dice.pick(SYMPTOMS), count: dice.whole(2, 900) }
  return dice.pick(templates)({ ...details, ...subject })
}

export const request = (dice, subject) => fill(dice, REQUESTS, subject)

/** One sentence of a document or an answer. */
export const note = (dice, subject) => fill(dice, NOTES, subject)

/** Reasoning of at least `chars` characters. */
export function reasoning(dice, subject, chars) {
  let text = fill(dice, THOUGHTS, subject)
  while (text.length < chars) text += (dice.chance(0.3) ? '\n\n' : ' ') + fill(dice, THOUGHTS, subject)
  return text
}
