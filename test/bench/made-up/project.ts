import { win32 } from 'node:path'
import { note } from './wording.ts'

const TOPICS = Object.entries({
  order: '订单',
  account: '账户',
  payment: '支付',
  stock: '库存',
  report: '报表',
  notice: '通知',
  schedule: '排期',
  audit: '审计',
})
const LAYERS = ['service', 'store', 'routes', 'rules', 'mapper']
const VERBS = 'load save parse merge check build flush apply resolve format'.split(' ')
const NOUNS =
  'batch status summary record filter history quota detail draft range owner limit total label token window'.split(' ')

export const CHANGELOG = 'CHANGELOG.md'
export const PLAN = 'docs\\plan.md'

const capital = word => word[0].toUpperCase() + word.slice(1)

/** A made-up TypeScript project on Windows, with Chinese comments and documents. */
export class Project {
  /** Each file's lines, by its path from the root. */
  files = new Map()
  /** Each is `{ folder, topic, design, sources: [{ path, names }] }`, where `design` is its document's path. */
  modules

  #dice
  #functionsPerFile

  constructor(name, dice, functionsPerFile) {
    this.#dice = dice
    this.#functionsPerFile = functionsPerFile
    this.root = `D:\\work\\${name}`
    this.modules = TOPICS.map(([folder, topic]) => this.#module(folder, topic))
    for (const module of this.modules) {
      for (const source of module.sources) this.files.set(source.path, this.#code(module, source))
      this.files.set(module.design, this.document(`${module.topic}模块设计`, module))
    }
    this.files.set('README.md', this.document(name))
    this.files.set(CHANGELOG, this.document('更新日志'))
  }

  /** A function to work on, with one that it relies on. */
  subject(module, source = this.#dice.pick(module.sources)) {
    const name = this.#dice.pick(source.names)
    const helper = this.#dice.pick(this.#dice.pick(module.sources).names)
    return { module, topic: module.topic, path: source.path, file: win32.basename(source.path), name, helper }
  }

  /** A few lines for the body of a function. */
  statements(subject) {
    const dice = this.#dice
    const variable = `${dice.pick(NOUNS)}${dice.whole(1, 99)}`
    const lines = [`  const ${variable} = await ${subject.helper}(input.${dice.pick(NOUNS)}, ${dice.whole(1, 999)})`]
    if (dice.chance(0.3)) lines.unshift(`  // ${note(dice, subject)}`)
    if (dice.chance(0.4)) lines.push(`  if (!${variable}) throw new AppError(${dice.whole(4000, 4999)})`)
    return lines
  }

  /** A Markdown document about one module, or about them all. */
  document(title, module) {
    const dice = this.#dice
    const sections = dice.several(3, 7, at => {
      const about = module ?? dice.pick(this.modules)
      const points = dice.several(3, 8, () => `- ${note(dice, this.subject(about))}`)
      return ['', `## ${at + 1}. ${about.topic}：${this.subject(about).file}`, '', ...points]
    })
    return [`# ${title}`, ...sections.flat()]
  }

  testFile(subject) {
    const dice = this.#dice
    const tests = dice.several(4, 12, () => [
      '',
      `test('${note(dice, subject)}', async () => {`,
      `  const result = await ${subject.name}({ ${dice.pick(NOUNS)}: ${dice.whole(1, 999)} })`,
      `  expect(result.${dice.pick(NOUNS)}).toBe(${dice.whole(1, 999)})`,
      '})',
    ])
    return [`import { ${subject.name} } from '../${subject.path.replaceAll('\\', '/')}'`, ...tests.flat()]
  }

  #module(folder, topic) {
    const dice = this.#dice
    const unused = VERBS.flatMap(verb => NOUNS.map(noun => verb + capital(folder) + capital(noun)))
    const newName = () => unused.splice(dice.whole(0, unused.length - 1), 1)[0]
    const sources = LAYERS.map(layer => ({
      path: `src\\${folder}\\${folder}-${layer}.ts`,
      names: dice.several(this.#functionsPerFile - 5, this.#functionsPerFile + 5, newName),
    }))
    return { folder, topic, design: `docs\\design\\${folder}.md`, sources }
  }

  #code(module, source) {
    const functions = source.names.flatMap(name => [
      '',
      `export async function ${name}(input: ${capital(module.folder)}Input) {`,
      ...this.#dice.several(2, 7, () => this.statements({ ...this.subject(module, source), name })).flat(),
      '}',
    ])
    return [`import { AppError } from '../errors.ts'`, ...functions]
  }
}
