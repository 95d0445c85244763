import { hash } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { isAbsolute, join, posix, win32 } from 'node:path'
import LocalFileSystem from '@deepseek-ai/dsh-fs-local'
import { scratch } from './scratch.ts'

const WINDOWS_ROOT = /^(?:[a-z]:[\\/]|\\\\)/i

/**
 * A temporary folder that stands for a whole disk. Each path, absolute or not, names one file directly inside it,
 * so no path reaches the machine's own files, and the folder's random name gets into no request.
 */
export class Workspace {
  #folder = scratch()

  /** @param cwd - where relative paths start. DSH takes only one that is absolute on this system. */
  constructor(cwd = '') {
    this.cwd = isAbsolute(cwd) ? cwd : '/workspace'
  }

  /** One name for one file, by the rules of the system that the path is from. */
  nameOf(path) {
    const onWindows = WINDOWS_ROOT.test(path) || WINDOWS_ROOT.test(this.cwd)
    return onWindows ? win32.resolve(this.cwd, path).toLowerCase() : posix.resolve(this.cwd, path)
  }

  #placeOf(path) {
    const name = this.nameOf(path)
    return name === this.nameOf('.') ? this.#folder : join(this.#folder, hash('sha1', name))
  }

  write(path, text) {
    writeFileSync(this.#placeOf(path), text)
  }

  /** Mounts DSH's own file service over the folder. */
  async mount(host) {
    const placeOf = path => this.#placeOf(path)
    class Confined extends LocalFileSystem {
      async resolve(path, options) {
        return { ...(await super.resolve(placeOf(path), options)), displayPath: path }
      }

      lstat(path, ...rest) {
        return super.lstat(placeOf(path), ...rest)
      }
    }
    await host.ctx.plugin(Confined, { cwd: this.#folder })
  }
}
