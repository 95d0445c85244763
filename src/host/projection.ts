import stableStringify from 'fast-json-stable-stringify'
import { z } from 'zod'
import { shortHash } from '../core/refs.ts'
import { footerOf } from '../core/tally/footer.ts'
import { EMPTY_TALLY, tallyFact } from '../core/tally/tally.ts'
import type { Tally } from '../core/tally/tally.ts'
import { decode } from './decode.ts'
import type { SessionEvent } from './dsh.ts'
import type { Plugin } from './plugin.ts'

const KEY = 'contextSteady'

/** Raise it when `Tally` or the way that it is folded changes, so that the host drops the states it has cached. */
const TALLY_VERSION = 1

const View = z.object({ footer: z.string(), revision: z.number() })

/** Has the host fold the tally for each session and push the footer to the browser. */
export function installProjection(plugin: Plugin): void {
  const { config } = plugin
  const view = (tally: Tally): z.output<typeof View> => ({ footer: footerOf(tally, config), revision: tally.revision })
  const definition = {
    key: KEY,
    // The tally depends on the config, so a cached one is good only for the config that made it.
    stateVersion: Number.parseInt(shortHash(stableStringify([TALLY_VERSION, config])).slice(0, 7), 16),
    init: (): Tally => EMPTY_TALLY,
    apply(tally: Tally, event: SessionEvent): Tally {
      try {
        const fact = decode(event)
        return fact ? tallyFact(tally, fact, config) : tally
      } catch {
        // A throw would stop the host's own projections. The conversation meets the same event, and reports it.
        return tally
      }
    },
    // DSH 0.1.0 reads these two, and later hosts the two after.
    schema: View,
    view,
    stateSchema: z.looseObject({ revision: z.number() }),
    wire: { viewSchema: View, view, summary: false },
  }
  plugin.ctx.inject(['sessionProjections'], ({ sessionProjections }) => {
    plugin.offer('the footer', () => sessionProjections.register(definition))
  })
}
