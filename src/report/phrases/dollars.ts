/** Amounts of money that stand together. */

/** Small bills need more than cents. */
function digitsFor(largest: number): number {
  return largest < 1 ? 4 : 2
}

/** @param largest - the largest amount that it is shown with, so that all have the same digits. */
export function dollars(amount: number, largest: number = Math.abs(amount)): string {
  const digits = Math.abs(amount).toFixed(digitsFor(largest))
  return `${amount < 0 && Number(digits) > 0 ? '−' : ''}$${digits}`
}

/** The saving as the difference of the two costs as they are shown, so that the three add up. */
export function shownSaving(nativeCost: number, cost: number): number {
  const digits = digitsFor(Math.max(nativeCost, cost))
  return Number((Number(nativeCost.toFixed(digits)) - Number(cost.toFixed(digits))).toFixed(digits))
}
