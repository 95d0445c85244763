const COLOURS = { native: '#8b919a', 'native-100k': '#e08a00', ours: '#2f6fed' }
const OTHERS = ['#1a9e5c', '#c23fa0', '#7a5af0']
const PANEL = { width: 420, height: 170, left: 44, top: 24, right: 12, bottom: 22 }
const LEGEND_HEIGHT = 30

const escape = text => text.replace(/[&<>]/g, char => `&#${char.charCodeAt(0)};`)

function panel({ name, sizes }, at, colours) {
  const { width, height, left, top, right, bottom } = PANEL
  const arms = Object.keys(colours)
  const steps = sizes.native.length
  const most = Math.ceil(Math.max(...arms.flatMap(arm => sizes[arm])) / 100_000) * 100_000
  const x = step => (left + ((width - left - right) * step) / Math.max(1, steps - 1)).toFixed(1)
  const y = tokens => (height - bottom - ((height - top - bottom) * tokens) / most).toFixed(1)
  const gridLine = tokens =>
    `<path d="M${left} ${y(tokens)}H${width - right}" stroke="#e3e5e8"/>` +
    `<text x="${left - 4}" y="${y(tokens)}" dy="4" text-anchor="end">${tokens / 1000}k</text>`
  const curve = arm => {
    const points = sizes[arm].map((tokens, step) => `${x(step)} ${y(tokens)}`)
    return `<path fill="none" stroke="${colours[arm]}" stroke-width="1.4" d="M${points.join('L')}"/>`
  }
  return [
    `<g transform="translate(${(at % 2) * width} ${LEGEND_HEIGHT + Math.floor(at / 2) * height})">`,
    `<text x="${left}" y="16" font-weight="bold">${escape(name)}</text>`,
    ...[0, most / 2, most].map(gridLine),
    `<text x="${width - right}" y="${height - 7}" text-anchor="end">step ${steps}</text>`,
    ...arms.map(curve),
    '</g>',
  ].join('\n')
}

/** An SVG of request size by step, with a panel for each of `transcripts`: `{ name, sizes: { arm: tokens[] } }`. */
export function chart(transcripts) {
  const arms = Object.keys(transcripts[0].sizes)
  const colours = Object.fromEntries(arms.map((arm, at) => [arm, COLOURS[arm] ?? OTHERS[at % OTHERS.length]]))
  const legend = arms.map(arm => `<tspan dx="12" fill="${colours[arm]}">━ ${escape(arm)}</tspan>`).join('')
  const viewBox = `0 0 ${2 * PANEL.width} ${LEGEND_HEIGHT + Math.ceil(transcripts.length / 2) * PANEL.height}`
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${viewBox}" font-family="sans-serif" font-size="11" fill="#333">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="${PANEL.left}" y="18" font-size="13">Tokens in each request: ${legend}</text>`,
    ...transcripts.map((transcript, at) => panel(transcript, at, colours)),
    '</svg>\n',
  ].join('\n')
}
