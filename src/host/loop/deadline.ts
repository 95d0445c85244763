/**
 * Waits for `work`, but no longer than `ms` or until `signal` aborts; then gives undefined.
 * @param background - whether no turn is waiting. Such a wait keeps no process alive.
 */
export function waitFor<T>(
  work: Promise<T>,
  ms: number,
  { signal, background }: { signal?: AbortSignal; background?: boolean } = {},
): Promise<T | undefined> {
  const { promise, resolve } = Promise.withResolvers<undefined>()
  const giveUp = (): void => resolve(undefined)
  const timer = setTimeout(giveUp, Math.max(0, ms))
  if (background) timer.unref()
  signal?.addEventListener('abort', giveUp)
  if (signal?.aborted) giveUp()
  return Promise.race([work, promise]).finally(() => {
    clearTimeout(timer)
    signal?.removeEventListener('abort', giveUp)
  })
}
