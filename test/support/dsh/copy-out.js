// Loaded as a plugin by the makers' executable, whose packages are in a virtual folder that only it can read.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** `cpSync` does not see that folder. */
function copy(from, to) {
  if (!statSync(from).isDirectory()) return writeFileSync(to, readFileSync(from))
  mkdirSync(to, { recursive: true })
  for (const name of readdirSync(from)) copy(join(from, name), join(to, name))
}

copy(dirname(process.argv[1]), process.env.COPY_TO)
process.exit(0)
