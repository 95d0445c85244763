// The footer, and what loads the views in src/client. DSH serves this file as it is, so it must stay valid JavaScript.
// src/client.d.ts gives it its types.
window.__ModuleLoader__.load({
  id: 'dsh-context-steady',
  factory(require) {
    const react = require('react')
    const { createElement: h, useEffect, useRef, useState, useSyncExternalStore } = react
    const SLOT = 'conversation.composer.dock'
    const CSS = `
      .dshcs-footer {
        min-width: 3.75em; max-width: 100%; font-size: calc(var(--dsh-content-font-size-secondary, 13px) - 1px);
        line-height: calc(20px + var(--dsh-content-font-delta-secondary, 0px)); text-align: center
      }
      .dshcs-footer > button {
        display: flex; max-width: 100%; margin: auto; padding: 1px 8px; border: 0; background: none; font: inherit;
        border-radius: var(--dsw-radius-sm, 11px); color: var(--dsw-alias-label-secondary);
        font-variant-numeric: tabular-nums; cursor: pointer
      }
      /* The figures give way first, and the last warning, which is the most pressing, only when it is alone. */
      .dshcs-footer > button > span { overflow: hidden; text-overflow: ellipsis; white-space: pre }
      .dshcs-footer > button > :first-child { flex-shrink: 1000000 }
      .dshcs-footer > button > :last-child { flex: none; max-width: 100% }
      .dshcs-footer > button:is(:hover, [aria-expanded=true]) { background: var(--dsw-alias-interactive-bg-hover) }
      .dshcs-footer > button:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary) }`
    const BEFORE_WARNING = /(?= [⚠⏳])/
    /** The least time between two requests; the first and the longest before a retry; and the most for an answer. */
    const WAIT_MS = { between: 200, firstRetry: 500, lastRetry: 30_000, answer: 30_000 }

    /** Fires `change` when every answer may be out of date, as after a change of settings. */
    const outdated = new EventTarget()

    const aborted = (signal = AbortSignal.abort()) =>
      new Promise(resolve => (signal.aborted ? resolve(null) : signal.addEventListener('abort', resolve)))

    const pause = () => aborted(AbortSignal.timeout(WAIT_MS.between))

    /**
     * The answer of one of our routes, asked for again when `revision` moves and while its `activity` says that work
     * goes on. The first request of a round is not dropped for a newer one: with fast steps none would be answered.
     */
    const useLive = (url = '', revision = 0) => {
      const [answer, setAnswer] = useState(null)
      const round = useRef(new AbortController())
      const endRound = () => round.current.abort()
      useEffect(endRound, [revision])
      useEffect(() => {
        if (!url) return undefined
        const unmount = new AbortController()
        outdated.addEventListener('change', endRound, { signal: unmount.signal })
        let activity = ''
        document.addEventListener('visibilitychange', () => activity && endRound(), { signal: unmount.signal })
        let retryMs = WAIT_MS.firstRetry

        const ask = async (query = '', until = unmount.signal) => {
          const response = await fetch(url + query, { signal: AbortSignal.any([until, unmount.signal]) })
          const data = await response.json()
          if (!response.ok) throw new Error(data.error)
          setAnswer(() => ({ url, data }))
          retryMs = WAIT_MS.firstRetry
          return String(data.activity ?? '')
        }
        const playRound = async (ended = unmount.signal) => {
          try {
            activity = await ask('', AbortSignal.timeout(WAIT_MS.answer))
            // This request stays open until the activity changes. A browser has few connections, so not out of sight.
            while (activity && !document.hidden) {
              activity = await pause().then(() => ask(`&activity=${activity}`, ended))
            }
            await aborted(ended)
          } catch (error) {
            if (!(error instanceof Error) || error.name === 'AbortError') return
            setAnswer(last => ({ url, data: last?.url === url ? last.data : undefined, error: error.message }))
            await aborted(AbortSignal.any([ended, AbortSignal.timeout(retryMs)]))
            retryMs = Math.min(2 * retryMs, WAIT_MS.lastRetry)
          }
        }
        const follow = async () => {
          while (!unmount.signal.aborted) {
            round.current = new AbortController()
            await playRound(AbortSignal.any([round.current.signal, unmount.signal]))
            await pause()
          }
        }
        void follow()
        return () => unmount.abort()
      }, [url])
      return answer?.url === url ? answer : null
    }

    return {
      inject: ['slots', 'locale'],
      apply(ctx) {
        const language = () => (/^zh\b/i.test(ctx.locale.getSnapshot().active) ? 'zh' : 'en')
        const useLanguage = () => useSyncExternalStore(changed => ctx.locale.subscribe(changed), language)

        // No leading slash, here or in any route: a proxy may serve the UI under a path prefix.
        const loading = import(new URL(`context-diet/src/client/main.ts?ui=${language()}`, document.baseURI).href)
          .then(views => {
            ctx.plugin(views, { react, language, useLanguage, useLive, outdated })
            return { Panel: views.Panel }
          })
          .catch(() => ({ Panel: undefined }))

        // dsh-context-diet has the same id, and the slot throws on two entries of one id and priority.
        const entry = { name: SLOT, id: 'context-diet', order: 10, priority: 1 }
        ctx.slots.inject(SLOT, () =>
          ctx.slots.register(entry, ({ sessionId, useSession, useProjection }) => {
            const pushed = useProjection('contextSteady')
            const lang = useLanguage()
            const url = `context-diet/stats?session=${encodeURIComponent(sessionId)}&ui=${lang}`
            // Reading a long log for us would hold up DSH, which is reading it for the person.
            const isOpening = useSession(({ openState }) => openState === 'cold' || openState === 'loading')
            const answer = useLive(isOpening ? '' : url, pushed?.revision)
            // It is false, or what `loading` gave: without a `Panel` if the views have failed to load.
            const [opened, setOpened] = useState(false)
            const button = useRef(null)

            const text = pushed?.text[lang]
            // The route knows more than the log does. But dsh-context-diet may be what answers there.
            const isOurs = answer?.error === undefined && answer?.data?.notice !== undefined
            const footer = isOurs ? answer?.data?.footer : text?.footer
            if (!text || !footer) return null
            const close = () => setOpened(false)
            const attributes = {
              type: 'button',
              ref: button,
              title: `${text.title}\n${footer}`,
              'data-composer-stat': 'context-diet',
              'aria-haspopup': 'dialog',
              'aria-expanded': opened !== false,
              onClick: () => (opened ? close() : void loading.then(setOpened)),
            }
            return h(
              'div',
              { className: 'dshcs-footer' },
              h('style', null, CSS),
              h('button', attributes, ...footer.split(BEFORE_WARNING).map(part => h('span', null, part))),
              opened && opened.Panel && h(opened.Panel, { answer, anchor: button, close }),
              opened && !opened.Panel && h('div', { role: 'alert' }, text.notLoaded),
            )
          }),
        )
      },
    }
  },
})
