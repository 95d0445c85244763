// What differs on Windows. Each function takes the platform, so that both answers can be tested on either.
import { posix, win32 } from 'node:path'

const pathsOf = platform => (platform === 'win32' ? win32 : posix)

/** Where conda-forge's package puts Node. */
export function nodeIn(prefix, platform = process.platform) {
  return platform === 'win32' ? win32.join(prefix, 'node.exe') : posix.join(prefix, 'bin', 'node')
}

/** A copy of `env` with `folders` first on its PATH. Windows calls it `Path`, and a copy must not hold both names. */
export function withPath(env, folders, platform = process.platform) {
  const spelled = platform === 'win32' && Object.keys(env).find(name => name.toUpperCase() === 'PATH')
  const name = spelled || 'PATH'
  return { ...env, [name]: [...folders, env[name]].filter(Boolean).join(pathsOf(platform).delimiter) }
}

/**
 * The program and arguments that run npm without a shell, which would split a path at its spaces.
 * On Windows `npm` is a batch file that only a shell can start, so Node runs the script behind it.
 */
export function npmCommand(args, { platform, env, execPath } = process) {
  if (platform !== 'win32') return ['npm', args]
  const bundled = win32.join(win32.dirname(execPath), 'node_modules', 'npm', 'bin', 'npm-cli.js')
  // pnpm and Yarn set this variable too, to their own scripts.
  const running = env.npm_execpath?.endsWith('npm-cli.js') ? env.npm_execpath : undefined
  return [execPath, [running ?? bundled, ...args]]
}
