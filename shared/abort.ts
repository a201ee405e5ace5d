/** Calls `listener` on abort, at once if that has already happened. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener()
  else signal.addEventListener('abort', listener)
  return () => signal.removeEventListener('abort', listener)
}

/** A controller that also aborts with `parent`, until it is detached. */
export function childOf(parent: AbortSignal): { controller: AbortController; detach(): void } {
  const controller = new AbortController()
  return { controller, detach: onAbort(parent, () => controller.abort(parent.reason)) }
}
