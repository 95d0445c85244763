import stableStringify from 'fast-json-stable-stringify'
import { z } from 'zod'
import { shortHash } from '../../core/log/refs.ts'
import { figuresAfter, noFigures } from '../../core/state/figures.ts'
import type { Figures } from '../../core/state/figures.ts'
import { footerOf } from '../../report/footer.ts'
import { PHRASES } from '../../report/phrases/catalog.ts'
import type { Phrases } from '../../report/phrases/catalog.ts'
import type { Pushed } from '../../report/shapes.ts'
import type { SessionEvent, SessionHeader } from '../dsh.ts'
import { decode } from '../log/decode.ts'
import type { Plugin } from '../plugin.ts'

const KEY = 'contextSteady'

/** Raise it when `Figures` or the way that it is computed changes, so that the host drops the states it has cached. */
export const FIGURES_VERSION = 10

const Text = z.object({ footer: z.string(), title: z.string(), notLoaded: z.string() })
const PushedSchema = z.object({ revision: z.number(), text: z.object({ en: Text, zh: Text }) })

/** Has the host compute the figures for each session and push the footer to the browser. */
export function installProjection(plugin: Plugin): void {
  // The host stores these figures, so they must follow from the log and the keys alone. The footer shows no money.
  const config = { ...plugin.profile, catalog: undefined }
  const view = (figures: Figures): Pushed => {
    const textIn = (t: Phrases): Pushed['text']['en'] => {
      return { footer: footerOf(t, figures, plugin.config), title: t.footer.title, notLoaded: t.common.notLoaded }
    }
    return { revision: figures.revision, text: { en: textIn(PHRASES.en), zh: textIn(PHRASES.zh) } }
  }
  const definition = {
    key: KEY,
    // The figures depend on the config, so cached ones are good only for the config that made them.
    stateVersion: Number.parseInt(shortHash(stableStringify([FIGURES_VERSION, config])).slice(0, 7), 16),
    // DSH 0.1.0 passes no header, and knows only log format 0.
    init: (header?: SessionHeader): Figures => noFigures(header?.version ?? 0),
    apply(figures: Figures, event: SessionEvent): Figures {
      try {
        const fact = decode(event)
        return fact ? figuresAfter(figures, fact, config) : figures
      } catch {
        // A throw would stop the host's own projections. The conversation meets the same event, and reports it.
        return figures
      }
    },
    // DSH 0.1.0 reads these two, and later hosts the two after.
    schema: PushedSchema,
    view,
    stateSchema: z.looseObject({ revision: z.number() }),
    wire: { viewSchema: PushedSchema, view, summary: false },
  }
  plugin.ctx.inject(['sessionProjections'], ({ sessionProjections }) => {
    plugin.offer('the footer', () => sessionProjections.register(definition))
  })
}
