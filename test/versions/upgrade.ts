// A process runs one DSH. So a test that upgrades to the main one runs the second half in another process.
import { existsSync } from 'node:fs'
import { MAIN, releaseOf } from '../support/dsh/releases.js'

export const NEWEST = releaseOf(MAIN)

/** Options for a test that needs the main DSH, which some platforms cannot get. */
export const NEEDS_NEWEST = {
  skip: !process.env.CI && !existsSync(NEWEST.executable) && `DSH ${MAIN} has not been fetched here`,
}
