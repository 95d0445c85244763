const HOUR_MS = 3_600_000

/** DeepSeek's rule as of December 2026. Its peak hours fall on the same date in UTC as in Beijing. */
const PEAK_HOURS_UTC = [
  { from: 1, until: 4 },
  { from: 6, until: 10 },
]

/** China's public holidays of fixed date. The others are decreed year by year, and count as working days here. */
const HOLIDAY = /Jan 1$|May [12]$|Oct [123]$/
const WEEKEND = /^(?:Sat|Sun)/

/** It writes "Fri, Jan 1". */
const DAY = new Intl.DateTimeFormat('en-US', { timeZone: 'UTC', weekday: 'short', month: 'short', day: 'numeric' })

export const OFF_PEAK_SHARE = 0.5

/** Whether DeepSeek bills a request at `time` at its lower price. */
export function isOffPeak(time: number): boolean {
  const hour = (time / HOUR_MS) % 24
  if (!PEAK_HOURS_UTC.some(({ from, until }) => hour >= from && hour < until)) return true
  const day = DAY.format(time)
  return WEEKEND.test(day) || HOLIDAY.test(day)
}
