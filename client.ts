// The composer footer. This file must stay valid JavaScript: src/client.d.ts says why, and gives it its types.
window.__ModuleLoader__.load({
  id: 'dsh-context-steady',
  factory(require) {
    const { createElement: h, memo, useEffect, useRef, useState } = require('react')
    const SLOT = 'conversation.composer.dock'
    const CSS = `
      .dshcs {
        position: relative; display: flex; justify-content: center; min-width: 0; max-width: 100%; font-size: 12px;
        line-height: 20px; font-variant-numeric: tabular-nums
      }
      .dshcs-text {
        min-width: 0; padding: 0 8px; border: 0; border-radius: 10px; background: none;
        color: var(--dsw-alias-label-tertiary); font: inherit; cursor: pointer
      }
      .dshcs-text:hover, .dshcs-text[aria-expanded=true] {
        background: var(--dsw-alias-interactive-bg-hover); color: var(--dsw-alias-label-secondary)
      }
      .dshcs-text:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary) }
      .dshcs-panel {
        position: absolute; z-index: 100; bottom: calc(100% + 8px); left: 50%; transform: translateX(-50%);
        box-sizing: border-box; width: min(380px, 100vw - 80px); max-height: 75vh; padding: 12px;
        overflow: auto; overflow-wrap: anywhere;
        border: 1px solid var(--dsw-alias-border-inverted); border-radius: 12px; box-shadow: var(--dsw-shadow-lv3);
        background: var(--dsw-specific-menu); color: var(--dsw-alias-label-secondary);
        /* From DSH 0.2 that background is translucent, and the conversation would show through unblurred. */
        backdrop-filter: var(--dsw-menu-backdrop-filter, none)
      }
      .dshcs-panel p, .dshcs-panel dl, .dshcs-panel dd { margin: 0 }
      .dshcs-row { display: flex; justify-content: space-between; gap: 12px }
      .dshcs-row dd { flex: none; color: var(--dsw-alias-label-primary) }
      .dshcs-net { font-size: 13px; font-weight: 500; color: var(--dsw-alias-label-primary) }
      .dshcs-panel .dshcs-note { margin-top: 6px; color: var(--dsw-alias-label-tertiary); line-height: 17px }
      .dshcs-panel .dshcs-problem { margin-top: 6px; color: var(--dsw-alias-state-warn-label); line-height: 17px }
      .dshcs-chart {
        display: block; width: 100%; margin-top: 8px; font-size: 10px; fill: var(--dsw-alias-label-tertiary)
      }
      .dshcs-chart path { fill: none; stroke: currentColor; stroke-width: 1.5; stroke-linejoin: round }
      .dshcs-chart .dshcs-grid { stroke: var(--dsw-alias-border-l2); stroke-width: 1 }
      .dshcs-chart .dshcs-native { stroke-dasharray: 4 3 }
      .dshcs-chart circle, .dshcs-chart rect { fill: currentColor }
      .dshcs-sent { color: var(--dsw-alias-state-business-primary) }
      .dshcs-native { color: var(--dsw-alias-label-tertiary) }
      .dshcs-fold { color: var(--dsw-alias-state-success-primary) }
      .dshcs-stubs { color: var(--dsw-alias-state-warn-primary) }
      .dshcs-legend { display: flex; flex-wrap: wrap; gap: 0 12px; margin-bottom: 8px }`

    const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })
    const tokens = (amount = 0) => compact.format(amount).replace('K', 'k')
    const dollars = (amount = 0) => `${amount < 0 ? '−' : ''}$${Math.abs(amount).toFixed(Math.abs(amount) < 1 ? 4 : 2)}`
    const row = (label = '', value = '') =>
      h('div', { className: 'dshcs-row' }, h('dt', null, label), h('dd', null, value))
    const key = (series = '', sign = '', label = '') =>
      h('span', null, h('span', { className: `dshcs-${series}`, 'aria-hidden': true }, sign), ` ${label}`)

    const Chart = memo(
      ({
        data: {
          stats: { points },
        },
      }) => {
        const top = Math.max(1, ...points.flatMap(point => [point.sent, point.native]))
        const first = points[0]?.step ?? 0
        const last = points.at(-1)?.step ?? 0
        const x = (step = 0) => 40 + (310 * (step - first)) / Math.max(1, last - first)
        const y = (size = 0) => 106 - (98 * size) / top
        const label =
          `Request size over ${last} steps: now ${tokens(points.at(-1)?.sent)} tokens, ` +
          `against ${tokens(points.at(-1)?.native)} without the plugin`
        return h(
          'svg',
          { className: 'dshcs-chart', viewBox: '0 0 356 122', role: 'img', 'aria-label': label },
          [0, top / 2, top].map(size =>
            h(
              'g',
              { key: size },
              h('path', { className: 'dshcs-grid', d: `M40 ${y(size)}H350` }),
              h('text', { x: 36, y: y(size) + 3, textAnchor: 'end' }, tokens(size)),
            ),
          ),
          h('text', { x: 40, y: 119 }, `step ${first}`),
          h('text', { x: 350, y: 119, textAnchor: 'end' }, `step ${last}`),
          h('path', {
            className: 'dshcs-native',
            d: `M${points.map(point => `${x(point.step)} ${y(point.native)}`).join('L')}`,
          }),
          h('path', {
            className: 'dshcs-sent',
            d: `M${points.map(point => `${x(point.step)} ${y(point.sent)}`).join('L')}`,
          }),
          points.map(({ step, sent, mark }) =>
            mark === 'fold'
              ? h('circle', { key: step, className: 'dshcs-fold', cx: x(step), cy: y(sent), r: 3 })
              : mark &&
                h('rect', {
                  key: step,
                  className: 'dshcs-stubs',
                  x: x(step) - 2.5,
                  y: y(sent) - 2.5,
                  width: 5,
                  height: 5,
                }),
          ),
        )
      },
    )

    const note = (text = '') => h('p', { className: 'dshcs-note' }, text)

    const Net = memo(({ data }) => {
      const { netSaving, nativeCost, noCostBecause } = data.stats
      if (netSaving === null) return note(`No cost is shown, because ${noCostBecause}.`)
      const dearer = netSaving < 0
      const percent = nativeCost ? Math.round((100 * Math.abs(netSaving)) / nativeCost) : undefined
      const share = dearer ? ` (${percent}% more)` : ` (${percent}%)`
      const amount = dollars(netSaving) + (percent === undefined ? '' : share)
      return h(
        'div',
        null,
        h('p', { className: 'dshcs-row dshcs-net' }, h('span', null, 'Net saving'), h('span', null, amount)),
        dearer && note('So far this conversation has cost more with the plugin than it would have without.'),
      )
    })

    const Panel = memo(({ data }) => {
      const { nativeCost, cost, side, prices, folds, passes, points, removedPerRequest } = data.stats
      const priced = cost !== null && nativeCost !== null
      const guarded = data.recovery.tools.filter(entry => entry.protected).map(entry => entry.tool.slice(0, 80))
      return h(
        'div',
        null,
        h(Net, { data }),
        points.length > 0 && h(Chart, { data }),
        h(
          'div',
          { className: 'dshcs-legend' },
          key('sent', '━', 'sent'),
          key('native', '╍', 'without the plugin'),
          key('fold', '●', 'fold'),
          key('stubs', '■', 'stubs'),
        ),
        h(
          'dl',
          null,
          row('Tokens out of each request', tokens(removedPerRequest)),
          row('Folds · stub passes', `${folds} · ${passes}`),
          priced && row('Cost without the plugin', dollars(nativeCost)),
          priced && row('Cost with it', dollars(cost)),
          priced && row(`Of that, digests (${side.calls})`, dollars(side.cost)),
        ),
        guarded.length > 0 && note(`No longer stubbed, as the model kept fetching them again: ${guarded.join(', ')}`),
        data.problems.map(problem => h('p', { key: problem, className: 'dshcs-problem' }, `⚠ ${problem}`)),
        priced &&
          note(
            `An estimate, after digests and cache misses, at ${prices.name} prices: ` +
              `$${prices.hit} cached, $${prices.miss} uncached and $${prices.output} output, per million tokens. ` +
              `Source: ${prices.source}.`,
          ),
      )
    })

    /** What the log cannot tell. It is asked for when the projection moves, and again while work goes on. */
    const useStats = (sessionId = '', revision = -1) => {
      const [answer, setAnswer] = useState(null)
      useEffect(() => {
        if (revision < 0) return undefined
        const controller = new AbortController()
        const ask = async (suffix = '') => {
          // No leading slash: a proxy may serve the UI under a path prefix.
          const response = await fetch(`context-diet/stats?session=${encodeURIComponent(sessionId)}${suffix}`, {
            signal: controller.signal,
          })
          const body = await response.json()
          if (!response.ok) throw new Error(body.error)
          if (!body.stats?.points) throw new Error('another plugin answers on this route')
          setAnswer({ sessionId, data: body })
          if (body.activity) await ask(`&activity=${body.activity}`)
        }
        ask().catch(error => {
          if (!controller.signal.aborted) setAnswer({ sessionId, error: String(error.message) })
        })
        return () => controller.abort()
      }, [sessionId, revision])
      return answer?.sessionId === sessionId ? answer : null
    }

    return {
      inject: ['slots'],
      apply(ctx) {
        // dsh-context-diet has the same id, and the slot throws on two entries of one id and priority.
        ctx.slots.inject(SLOT, () =>
          ctx.slots.register(
            { name: SLOT, id: 'context-diet', order: 10, priority: 1 },
            ({ sessionId, useProjection }) => {
              const projection = useProjection('contextSteady')
              const answer = useStats(sessionId, projection?.footer ? projection.revision : -1)
              const [open, setOpen] = useState(false)
              const root = useRef(null)

              useEffect(() => {
                if (!open) return undefined
                const controller = new AbortController()
                for (const type of ['pointerdown', 'focusin']) {
                  document.addEventListener(
                    type,
                    ({ target }) => {
                      if (!(target instanceof Node && root.current?.contains(target))) setOpen(false)
                    },
                    { signal: controller.signal },
                  )
                }
                return () => controller.abort()
              }, [open])

              if (!projection?.footer) return null
              return h(
                'div',
                {
                  className: 'dshcs',
                  ref: root,
                  onKeyDown(event) {
                    if (event.key !== 'Escape' || !open) return
                    event.stopPropagation()
                    setOpen(false)
                    root.current?.querySelector('button')?.focus()
                  },
                },
                h('style', null, CSS),
                h(
                  'button',
                  {
                    type: 'button',
                    className: 'dshcs-text',
                    'data-composer-stat': 'context-diet',
                    title: 'Context size and savings',
                    'aria-haspopup': 'dialog',
                    'aria-expanded': open,
                    onClick: () => setOpen(!open),
                  },
                  projection.footer + (answer?.data?.notice ?? ''),
                ),
                open &&
                  h(
                    'div',
                    {
                      className: 'dshcs-panel',
                      role: 'dialog',
                      'aria-label': 'Context size and savings',
                      tabIndex: -1,
                    },
                    answer?.data
                      ? h(Panel, { data: answer.data })
                      : h('p', null, answer ? `The figures could not be loaded: ${answer.error}` : 'Loading…'),
                  ),
              )
            },
          ),
        )
      },
    }
  },
})
