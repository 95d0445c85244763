import { choose, seeded } from '../../support/text.ts'

/** Seeded choices. */
export class Dice {
  #random

  constructor(seed) {
    this.#random = seeded(seed)
  }

  whole(least, most) {
    return least + Math.floor(this.#random() * (most - least + 1))
  }

  chance(probability) {
    return this.#random() < probability
  }

  pick(items) {
    return choose(this.#random, items)
  }

  /** From `least` to `most` results of `make`. */
  several(least, most, make) {
    return Array.from({ length: this.whole(least, most) }, (_, at) => make(at))
  }

  /** A size around `mean` with a long tail: most are below it, and a few are several times it. */
  size(mean) {
    return Math.round(-mean * Math.log(1 - this.#random()))
  }
}
