/** All colours come from DSH's theme. Its own for links and warnings are too pale for small text, so they are mixed. */
const SHARED = `
.dshcs {
  --text: var(--dsw-alias-label-primary); --dim: var(--dsw-alias-label-secondary); --line: var(--dsw-alias-border-l2);
  --hover: var(--dsw-alias-interactive-bg-hover); --accent: var(--dsw-alias-state-business-primary);
  --link: color-mix(in srgb, var(--accent) 75%, var(--text));
  --warning: color-mix(in srgb, var(--dsw-alias-state-warn-label) 60%, var(--text));
  color: var(--text); font-size: 13px; line-height: 20px; text-align: start; overflow-wrap: anywhere;
}
.dshcs, .dshcs * { box-sizing: border-box }
:where(.dshcs) :where(p, h3, ul, pre, figure, fieldset) { margin: 0; padding: 0; border: 0; min-width: 0 }
.dshcs ul { list-style: none }
.dshcs :is(h3, strong) { font-size: 14px; font-weight: 600 }
.dshcs small { color: var(--dim); font-size: 12px }
.dshcs :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px }
.dshcs[tabindex="-1"], .dshcs [tabindex="-1"] { outline: none }
.dshcs-hint { color: var(--dim) }
.dshcs-warning, .dshcs.dshcs-warning { color: var(--warning) }
.dshcs-title { flex: 1; min-width: 0 }
.dshcs-doing { color: var(--link) }
.dshcs :is(.dshcs-doing, .dshcs-reply, ul):empty { position: absolute; padding: 0; border: 0; box-shadow: none }

.dshcs-button {
  flex: none; max-width: 100%; padding: 3px 12px; border: 1px solid var(--line); border-radius: 14px;
  background: none; color: var(--text); font: inherit; cursor: pointer;
}
.dshcs-button:hover { background: var(--hover) }
.dshcs-button:is([type=submit], [aria-pressed=true]) {
  border-color: transparent; background: var(--text); color: var(--dsw-alias-bg-base);
}
.dshcs-link, .dshcs-action {
  padding: 0; border: 0; background: none; color: var(--link); font: inherit; cursor: pointer;
}
.dshcs-link { text-align: start; text-decoration: underline }
.dshcs-choices { display: flex; flex-wrap: wrap; align-items: center; gap: 6px }
.dshcs :is(.dshcs-box, .dshcs-code) {
  padding: 10px 12px; border-radius: 8px; white-space: pre-wrap; tab-size: 4;
  background: var(--dsw-alias-markdown-code-block); font: var(--dsw-font-markdown-code-block-small);
  font-family: var(--ds-font-family-code, monospace), monospace;
}
.dshcs-box { max-height: min(420px, 60vh); overflow: auto }
.dshcs mark {
  background: color-mix(in srgb, var(--dsw-alias-state-warn-label) 25%, transparent); color: inherit;
}
.dshcs label { display: grid; gap: 4px; font-weight: 500 }
.dshcs :is(input:not([type=checkbox]), select) {
  width: 100%; height: 32px; padding: 0 12px; border: 1px solid var(--dsw-alias-border-l3); border-radius: 8px;
  background: var(--dsw-alias-bg-base); color: var(--text); font: inherit; font-weight: 400;
}
.dshcs summary { display: flex; align-items: center; gap: 8px; padding: 2px 0; border-radius: 6px; cursor: pointer }
.dshcs summary::-webkit-details-marker { display: none }
.dshcs summary::before {
  content: ''; flex: none; width: 6px; height: 6px; margin: 0 3px;
  border: solid var(--dim); border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
.dshcs [open] > summary::before { rotate: 45deg }
.dshcs-disclosed { padding-top: 6px }`

const CHAT = `
[data-chat-flow-kind=context-steady-command] { display: none }
.dshcs-mark { display: flex; align-items: center; gap: 12px; color: var(--dim); text-align: center }
.dshcs-mark::before, .dshcs-mark::after { content: ''; flex: 1; border-top: 1px solid var(--line) }
.dshcs-card summary { color: var(--dim) }
.dshcs-subject { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }`

const PANEL = `
.dshcs-panel {
  position: fixed; inset: auto; display: flex; flex-direction: column; gap: 8px; width: min(380px, 100vw - 16px);
  margin: 0; padding: 12px; overflow: auto; overscroll-behavior: contain; font-size: 12px; line-height: 18px;
  border: 1px solid var(--dsw-alias-border-inverted); border-radius: 12px; box-shadow: var(--dsw-shadow-lv3);
  background: var(--dsw-specific-menu); font-variant-numeric: tabular-nums; outline: none;
  /* From DSH 0.2 that background is translucent, and the conversation would show through unblurred. */
  backdrop-filter: var(--dsw-menu-backdrop-filter, none);
}
.dshcs-panel:focus-visible { border-color: var(--accent) }
.dshcs-panel :is(h3, figcaption) { font-size: 12px; font-weight: 500 }
.dshcs-panel section { padding-top: 8px; border-top: 1px solid var(--line) }
.dshcs-chart {
  display: grid; grid-template: 96px auto / auto 1fr; gap: 2px 6px; margin: 10px 4px 4px 0; color: var(--dim);
}
.dshcs-sizes { display: flex; flex-direction: column; justify-content: space-between; margin: -9px 0; text-align: end }
.dshcs-steps { grid-column: 2; display: flex; justify-content: space-between }
.dshcs-plot {
  position: relative; border-block: 1px solid var(--line);
  background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat;
}
.dshcs-plot svg { position: absolute; width: 100%; height: 100%; overflow: visible }
.dshcs-plot path { fill: none; stroke: currentColor; stroke-width: 1.5; vector-effect: non-scaling-stroke }
.dshcs-plot path.dshcs-native { stroke-dasharray: 4 3 }
.dshcs-plot .dshcs-key { position: absolute; margin: 0; translate: -50% -50% }
.dshcs-legend { display: flex; flex-wrap: wrap; gap: 0 12px; color: var(--dim) }
.dshcs-key { display: inline-block; margin-right: 6px; vertical-align: middle }
.dshcs-sent { color: var(--accent) }
.dshcs-key.dshcs-sent { width: 14px; border-top: 2px solid }
.dshcs-key.dshcs-native { width: 14px; border-top: 2px dashed }
.dshcs-fold { width: 7px; height: 7px; border-radius: 50%; background: var(--dsw-alias-state-success-primary) }
.dshcs-stubs { width: 6px; height: 6px; background: var(--dsw-alias-state-warn-primary) }`

const TAB = `
.dshcs-tab {
  display: flex; flex-direction: column; gap: 20px;
  width: 100%; max-width: calc(var(--dsh-chat-content-width, 748px) + 32px); margin: 0 auto; padding: 16px 16px 40px;
}
/* The message box floats over the end of the tab, and must not hide what the keyboard has reached. */
.dshcs-tab * { scroll-margin: 8px 0 calc(var(--dsh-composer-height, 152px) + 8px) }
.dshcs-tab section { display: grid; grid-template-columns: 100%; gap: 8px }
.dshcs-tab section > .dshcs-button { justify-self: start }
.dshcs-tab .dshcs-lead { font-size: 15px; line-height: 24px }
.dshcs-part { display: flex; align-items: center; gap: 8px; padding: 4px 0 }
.dshcs-size { min-width: 44px; text-align: end; font-variant-numeric: tabular-nums }
.dshcs-bar { width: 25%; height: 6px; overflow: hidden; border-radius: 3px; background: var(--hover) }
.dshcs-bar span { display: block; min-width: 2px; height: 100%; background: var(--accent) }
.dshcs-list > li { display: grid; gap: 2px; padding: 8px 0; border-top: 1px solid var(--line) }
.dshcs-said { white-space: pre-wrap }
.dshcs-about { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 14px }
.dshcs-about small { flex: 1 1 260px }
.dshcs-action { min-height: 24px; font-size: 12px }
.dshcs-action:hover { text-decoration: underline }
.dshcs-form { display: flex; flex-wrap: wrap; align-items: end; gap: 6px }
.dshcs-form label { flex: 1 1 200px }
.dshcs-form .dshcs-button { min-height: 32px; border-radius: 16px }
.dshcs-reply, .dshcs-original {
  border: 1px solid var(--line); border-radius: 12px; box-shadow: var(--dsw-shadow-lv3);
  background: var(--dsw-alias-bg-base); color: inherit;
}
.dshcs-reply { padding: 8px 12px; white-space: pre-wrap }
.dshcs-tab > .dshcs-reply { position: sticky; bottom: calc(var(--dsh-composer-height, 152px) + 8px) }
.dshcs-reply[data-kind=error] { color: var(--warning) }
.dshcs-original { width: min(820px, 100vw - 16px); max-width: none; max-height: calc(100dvh - 16px); padding: 16px }
.dshcs-original[open] { display: flex; flex-direction: column; gap: 8px }
.dshcs-original::backdrop { background: rgb(0 0 0 / 35%) }
.dshcs-original .dshcs-box { min-height: 60px; max-height: none }`

const SETTINGS = `
.dshcs-settings { padding: 12px 16px; border: 1px solid var(--line); border-radius: 12px }
.dshcs-setting { display: grid; grid-template-columns: auto 1fr; align-items: center; gap: 4px 8px; margin: 16px 0 }
.dshcs-setting > * { grid-column: 1 / -1; scroll-margin-block: 32px 220px }
.dshcs-setting:has([type=checkbox]) > label { grid-area: 1 / 2 }
.dshcs-setting > [type=checkbox] { grid-area: 1 / 1; width: 16px; height: 16px; margin: 0; accent-color: var(--accent) }
/* On a phone DSH's dialog leaves a card a few characters of width, so the open card takes the window. */
@media (width < 480px) {
  .dshcs-settings { padding: 8px 2px }
  .dshcs-settings:has([open]) {
    position: fixed; z-index: 1; inset: 8px; padding: 12px; overflow: auto; background: var(--dsw-alias-bg-layer-3);
  }
}`

export const STYLES = [SHARED, CHAT, PANEL, TAB, SETTINGS].join('\n')
