import { createRequire } from 'node:module'
import { basename, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { MODELS } from '../support/provider.ts'
import { ARMS } from './measure.ts'

export const USAGE = `Usage: npm run bench -- [options] [transcript, DSH log, exported zip or folder …]
A folder is searched for DSH logs at any depth. With no path it uses a generated set.
  --arms a,b             from ${Object.keys(ARMS).join(', ')}; native always runs (default: all)
  --routes a,b           from ${Object.keys(MODELS).join(', ')} (default: all)
  --plugin PATH          one more arm: a plugin's package folder or entry file
  --config JSON          the config of that plugin, or without --plugin of the arm "ours"
  --chain                also run the transcripts as one conversation, on the first route
  --chart FILE           write request size by step as SVG
  --reacting             run models that react, awkward providers and bad digesters instead
  --speed                measure speed and memory instead
  --recall               measure search and automatic recall instead
  --workspace            store the paths as one workspace, in time order, and measure its recall notes instead
  --questions FILE       with --recall or --workspace: ask these JSON lines of { transcript, question, evidence }
  --copies N             with --workspace: measure speed and memory with N stored conversations
  --json                 print JSON (use npm run --silent bench)
Continuity, which asks whether what an answer needs outlasts several folds:
  --continuity           run that benchmark instead
  --limit N              only its first N scenarios
  --live                 your own key and model write the summaries and answers; it says the cost and asks first
  --yes                  do not ask
Side replies, which are digests and native summaries:
  --thinking N           the tokens that each thinks for (default: 1000)
  --tokens-per-second N  how fast each is written (default: 60)
  --digest-seconds N     a fixed time for each, in place of that speed
  --digests-fail         every digest request is billed, but its reply is unusable`

const WITH_VALUE = [
  'arms',
  'routes',
  'plugin',
  'config',
  'chart',
  'questions',
  'copies',
  'thinking',
  'tokens-per-second',
  'digest-seconds',
]
const FLAGS = ['chain', 'reacting', 'speed', 'recall', 'workspace', 'json', 'help', 'digests-fail']
const CONTINUITY_ONLY = ['limit', 'live', 'yes']

export function parseOptions(args) {
  const options = Object.fromEntries([
    ...[...WITH_VALUE, 'limit'].map(name => [name, { type: 'string' }]),
    ...[...FLAGS, 'continuity', 'live', 'yes'].map(name => [name, { type: 'boolean' }]),
  ])
  try {
    return parseArgs({ args, options, allowPositionals: true })
  } catch (error) {
    throw new Error(`${error.message}\n${USAGE}`)
  }
}

/** npm runs scripts in the checkout, and paths are meant from where it was called. */
export const givenPath = path => resolve(process.env.INIT_CWD ?? '.', path)

function chosen(list, known, what) {
  if (list === undefined) return Object.keys(known)
  const names = list.toLowerCase().match(/[^\s,]+/g) ?? ['']
  const unknown = names.find(name => !Object.hasOwn(known, name))
  if (unknown !== undefined) {
    throw new Error(`There is no ${what} "${unknown}". Choose from ${Object.keys(known).join(', ')}.`)
  }
  return names
}

export const routesOf = values => chosen(values.routes, MODELS, 'route')

function numberOf(values, option, expected, isAllowed = () => true) {
  const text = values[option]
  if (text === undefined) return undefined
  const isPlainNumber = /^\d+(?:\.\d+)?$/.test(text)
  if (!isPlainNumber || !isAllowed(Number(text))) throw new Error(`--${option} takes ${expected}, not "${text}".`)
  return Number(text)
}

const countOf = (values, option) =>
  numberOf(values, option, 'a whole number above 0', count => Number.isSafeInteger(count) && count > 0)

export function copiesOf(values) {
  if (values.copies && (!values.workspace || values.questions)) {
    throw new Error('--copies goes only with --workspace, and without --questions.')
  }
  return countOf(values, 'copies')
}

/** The options of the continuity benchmark, if it was asked for. */
export function continuityOf({ values, positionals }) {
  const given = Object.keys(values)
  if (!values.continuity) {
    const stray = given.find(name => CONTINUITY_ONLY.includes(name))
    if (stray) throw new Error(`--${stray} goes only with --continuity.`)
    return undefined
  }
  const foreign = given.find(name => !['continuity', 'json', ...CONTINUITY_ONLY].includes(name))
  if (foreign) throw new Error(`--continuity does not take --${foreign}.`)
  if (positionals.length > 0) throw new Error('--continuity has its own conversations, and takes no path.')
  return { ...values, limit: countOf(values, 'limit') }
}

/** The arms of `--reacting` besides native: ours, or else the plugin that is given. */
export async function reactingArmsOf({ values, positionals }) {
  const foreign = Object.keys(values).find(name => !['reacting', 'plugin', 'config', 'json'].includes(name))
  if (foreign) throw new Error(`--reacting does not take --${foreign}.`)
  if (positionals.length > 0) throw new Error('--reacting has its own conversations, and takes no path.')
  return armsOf({ ...values, arms: values.plugin ? 'native' : 'ours' })
}

/** How side replies behave. What was not given is left out, so that the replay's defaults hold. */
function sideOf(values) {
  const side = {
    thinking: numberOf(values, 'thinking', 'a whole number of tokens, 0 or more', Number.isSafeInteger),
    tokensPerSecond: numberOf(values, 'tokens-per-second', 'a number above 0', speed => speed > 0),
    seconds: numberOf(values, 'digest-seconds', 'a number of seconds, 0 or more'),
    fails: values['digests-fail'],
  }
  if (side.seconds !== undefined && side.tokensPerSecond !== undefined) {
    throw new Error('--digest-seconds takes the place of --tokens-per-second. Give only one of them.')
  }
  return Object.fromEntries(Object.entries(side).filter(([, value]) => value !== undefined))
}

function entryOf(path) {
  if (/\.[cm]?[jt]s$/.test(path)) return path
  const require = createRequire(resolve(path, 'package.json'))
  const manifest = require('./package.json')
  return require.resolve(manifest.exports ? manifest.name : './')
}

export async function importPlugin(path) {
  try {
    const module = await import(pathToFileURL(entryOf(path)))
    return module.apply ? module : module.default
  } catch (error) {
    throw new Error(`${path}: the plugin could not be loaded: ${error.message.split('\n')[0]}`)
  }
}

function configOf(values) {
  try {
    return JSON.parse(values.config ?? '{}')
  } catch (error) {
    throw new Error(`--config is not JSON: ${error.message}`)
  }
}

/** The arms to run by name, native first. */
export async function armsOf(values) {
  const side = sideOf(values)
  const config = configOf(values)
  const arms = Object.fromEntries(['native', ...chosen(values.arms, ARMS, 'arm')].map(name => [name, ARMS[name]]))
  if (values.plugin) {
    const path = givenPath(values.plugin)
    arms[`plugin ${basename(path)}`] = { plugin: await importPlugin(path), config }
  } else if (values.config) {
    arms.ours = { config }
  }
  return Object.fromEntries(Object.entries(arms).map(([name, arm]) => [name, { ...arm, side }]))
}
