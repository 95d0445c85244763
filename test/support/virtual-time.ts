import { setImmediate as tick } from 'node:timers/promises'
import FakeTimers from '@sinonjs/fake-timers'

/** Turns of the event loop without progress, after which work is taken to be waiting for a timer. */
const IDLE_TICKS = 3
/** Some seconds' worth of them. */
const STUCK_TICKS = 1_000_000

const isReadingFiles = () => process.getActiveResourcesInfo().some(name => /^(?:FS|Close)Req/.test(name))

/** Puts the date and all timeouts on a clock that moves only when it is told to, so that minutes pass at no cost. */
export class VirtualTime {
  /** Milliseconds for which work has had to wait for the clock. */
  heldMs = 0
  #timers
  #advancing = false

  constructor(now = Date.now()) {
    this.#timers = FakeTimers.install({
      now,
      toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'],
      shouldClearNativeTimers: true,
    })
  }

  /** Lets `ms` pass while nothing is held, as when a tool runs or the user thinks. */
  async pass(ms) {
    if (this.#timers.countTimers() === 0) return void this.#timers.tick(ms)
    this.#advancing = true
    await this.#timers.tickAsync(ms)
    this.#advancing = false
  }

  /** Awaits `work`. Whenever `progress()` stands still, the clock jumps to the next timer, and that counts as held. */
  async finish(work, progress) {
    let done = false
    const finished = work.finally(() => (done = true))
    for (let idle = 0; !done;) {
      const before = progress()
      await tick()
      const busy = progress() !== before || this.#advancing || isReadingFiles()
      idle = busy ? 0 : idle + 1
      if (idle > STUCK_TICKS) throw new Error('a turn is stuck, and no timer is pending')
      if (done || idle < IDLE_TICKS || this.#timers.countTimers() === 0) continue
      const from = Date.now()
      this.#timers.next()
      this.heldMs += Date.now() - from
      idle = 0
    }
    return finished
  }

  stop() {
    this.#timers.uninstall()
  }
}
