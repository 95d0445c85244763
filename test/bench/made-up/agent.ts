import { Dice } from './dice.ts'
import { CHANGELOG, PLAN, Project } from './project.ts'
import { Recorder } from './recorder.ts'
import { Tools } from './tools.ts'
import { note, reasoning, request } from './wording.ts'

const PAUSE_MINUTES = [0.5, 1, 1, 2, 3, 5, 12, 40]
const PLANNED_TASKS = 16

/** An agent that writes a plan and works through it, one task a turn, keeping the documents up to date. */
class Agent {
  #dice
  #project
  #tools
  #recorder
  #reasoningChars
  /** The files that it has read whole or written. It edits no others. */
  #known = new Set()
  #tasks = []
  #subject

  constructor({ dice, project, recorder, reasoningChars }) {
    this.#dice = dice
    this.#project = project
    this.#tools = new Tools(project)
    this.#recorder = recorder
    this.#reasoningChars = reasoningChars
  }

  /** The first turn: it looks around, and writes the plan. */
  plan() {
    const dice = this.#dice
    let module = dice.pick(this.#project.modules)
    while (this.#tasks.length < PLANNED_TASKS) {
      this.#tasks.push(this.#project.subject(module))
      if (dice.chance(0.6)) module = dice.pick(this.#project.modules)
    }
    this.#subject = this.#tasks[0]

    this.#recorder.prompt(
      '先熟悉一下这个项目，把要改的地方整理成计划写到 docs\\plan.md。以后每做完一项都要更新计划和更新日志。',
      0,
    )
    this.#step(this.#tools.glob('.md'), this.#tools.glob('.ts'))
    this.#step(this.#read('README.md'), this.#read(CHANGELOG))
    const designs = new Set(this.#tasks.map(task => task.module.design))
    this.#step(...[...designs].map(path => this.#read(path)))
    const items = this.#tasks.flatMap((task, at) => [
      `- [ ] ${at + 1}. ${task.topic}：修改 \`${task.path}\` 的 \`${task.name}\``,
      ...dice.several(1, 3, () => `  - ${note(dice, task)}`),
    ])
    this.#step(this.#write(PLAN, ['# 改造计划', '', ...items]))
    this.#answer()
  }

  /** One turn, on the next task of the plan. */
  work() {
    const dice = this.#dice
    this.#subject = this.#tasks.shift()
    this.#recorder.prompt(request(dice, this.#subject), 60 * dice.pick(PAUSE_MINUTES))
    this.#explore()
    dice.several(1, 3, () => this.#step(this.#editCode()))
    if (dice.chance(0.5)) this.#addTests()
    if (dice.chance(0.35)) this.#fixFailure()
    this.#step(this.#runTests({ fails: false }))
    this.#updateDocuments()
    this.#answer()
  }

  #explore() {
    const { module, path, name, helper } = this.#subject
    this.#step(this.#tools.grep(name), this.#tools.grep(helper))
    if (!this.#known.has(path) || this.#dice.chance(0.5)) this.#step(this.#read(path))
    const helperSource = module.sources.find(source => source.names.includes(helper))
    const caller = module.sources.find(source => source.path !== path && this.#holds(source.path, name))
    const related = new Set([helperSource.path, caller?.path ?? path])
    const unread = [...related].filter(other => !this.#known.has(other))
    if (unread.length > 0) this.#step(...unread.map(other => this.#read(other)))
  }

  #addTests() {
    const { module, name } = this.#subject
    const path = `test\\${module.folder}-${name}.test.ts`
    this.#step(this.#write(path, this.#project.testFile(this.#subject)))
  }

  #fixFailure() {
    this.#step(this.#runTests({ fails: true }))
    const offset = Math.max(1, this.#body().start - 10)
    this.#step(this.#tools.read(this.#subject.path, { offset, limit: 50 }))
    this.#step(this.#editCode())
  }

  /** It edits documents from memory, however long ago it saw them, and only now and then reads one again. */
  #updateDocuments() {
    const dice = this.#dice
    const { module, name } = this.#subject
    const newPoints = most => dice.several(1, most, () => `- ${note(dice, this.#subject)}`)
    if (dice.chance(0.25)) {
      this.#step(this.#write(module.design, this.#project.document(`${module.topic}模块设计（修订）`, module)))
    } else if (dice.chance(0.8)) {
      if (dice.chance(0.2)) this.#step(this.#read(module.design))
      const points = this.#indexes(module.design, line => line.startsWith('- '))
      const stale = points.find(at => this.#lines(module.design)[at].includes(name)) ?? dice.pick(points)
      this.#step(this.#tools.edit(module.design, stale, 1, newPoints(5)))
    }

    const [task] = this.#indexes(PLAN, line => line.startsWith('- [ ]'))
    const ticked = this.#lines(PLAN)[task].replace('[ ]', '[x]')
    const [newest] = this.#indexes(CHANGELOG, line => line.startsWith('- '))
    const entries = [...newPoints(3), this.#lines(CHANGELOG)[newest]]
    this.#step(this.#tools.edit(PLAN, task, 1, [ticked]), this.#tools.edit(CHANGELOG, newest, 1, entries))
  }

  #editCode() {
    const dice = this.#dice
    const { start, end } = this.#body()
    const at = dice.whole(start, end - 1)
    const count = dice.whole(1, Math.min(10, end - at))
    const replacement = dice.several(2, 9, () => this.#project.statements(this.#subject)).flat()
    return this.#tools.edit(this.#subject.path, at, count, replacement)
  }

  #runTests({ fails }) {
    const dice = this.#dice
    const { module, path, name } = this.#subject
    const passed = module.sources
      .flatMap(source => source.names)
      .filter(other => other !== name && dice.chance(0.5))
      .map(other => ` ✓ ${module.folder} > ${other} ${dice.whole(1, 90)}ms`)
    const failure = [
      ` FAIL  ${module.folder} > ${name}`,
      `AssertionError: expected ${dice.whole(1, 99)} to be ${dice.whole(100, 999)}`,
      ` ❯ ${name} ${path}:${this.#body().start + 1}:9`,
      `      Tests  1 failed | ${passed.length} passed`,
    ]
    return this.#tools.pwsh({
      command: `npx vitest run ${module.folder} --reporter=verbose 2>&1 | Select-Object -Last 80`,
      description: `Run the ${module.folder} tests`,
      output: [...passed, '', ...(fails ? failure : [`      Tests  ${passed.length + 1} passed`])],
      exitCode: fails ? 1 : 0,
      seconds: dice.whole(4, 30),
    })
  }

  /** The line indexes of the body of the function in hand. */
  #body() {
    const { path, name } = this.#subject
    const [signature] = this.#indexes(path, line => line.includes(`function ${name}(`))
    return { start: signature + 1, end: this.#lines(path).indexOf('}', signature) }
  }

  #lines(path) {
    return this.#project.files.get(path)
  }

  #indexes(path, matches) {
    return this.#lines(path).flatMap((line, at) => (matches(line) ? [at] : []))
  }

  #holds(path, name) {
    return this.#lines(path).some(line => line.includes(name))
  }

  #read(path) {
    this.#known.add(path)
    return this.#tools.read(path)
  }

  #write(path, lines) {
    this.#known.add(path)
    return this.#tools.write(path, lines)
  }

  #think() {
    return reasoning(this.#dice, this.#subject, this.#dice.size(this.#reasoningChars))
  }

  #step(...uses) {
    const text = this.#dice.chance(0.6) ? note(this.#dice, this.#subject) : ''
    this.#recorder.step({ text, reasoning: this.#think(), uses })
  }

  #answer() {
    const points = this.#dice.several(6, 24, () => `- ${note(this.#dice, this.#subject)}`)
    const text = [`${this.#subject.topic}这部分已经处理完，要点如下：`, '', ...points].join('\n')
    this.#recorder.step({ text, reasoning: this.#think() })
  }
}

/** The records of a made-up conversation about the project `name`, of at least `steps` steps. */
export function converse({ name, seed, steps, reasoningChars, functionsPerFile }) {
  const dice = new Dice(seed)
  const recorder = new Recorder(name)
  const agent = new Agent({ dice, project: new Project(name, dice, functionsPerFile), recorder, reasoningChars })
  agent.plan()
  while (recorder.steps < steps) agent.work()
  return recorder.records
}
