/** Runs until a signal comes or `done` settles, then stops in order and exits. A second signal exits at once. */
export async function runUntilStopped(stop: () => Promise<unknown>, done?: Promise<void>): Promise<never> {
  const signalled = Promise.withResolvers<void>()
  let firstAt: number | undefined
  const onSignal = () => {
    firstAt ??= Date.now()
    // Under npm one Ctrl-C arrives twice: from the terminal, and passed on by the parent.
    if (Date.now() - firstAt > 500) process.exit(130)
    signalled.resolve()
  }
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal)
  try {
    await Promise.race([signalled.promise, ...(done ? [done] : [])])
  } finally {
    await stop()
  }
  process.exit(0)
}
