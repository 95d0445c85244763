/** Moves `Date.now`, the one clock of the host's log, the provider's cache and the plugin. Timers keep real time. */
const real = Date.now
let ahead = 0
let fixed
Date.now = () => fixed ?? real() + ahead

export const clock = {
  advance(minutes) {
    if (fixed === undefined) ahead += minutes * 60_000
    else fixed += minutes * 60_000
  },
  /** Stops the clock at `time`, or lets it run again. */
  fix(time) {
    fixed = time
  },
}
