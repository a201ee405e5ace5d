import { setTimeout as sleep } from 'node:timers/promises'

/** Polls until `look` gives something truthy, and returns that. A throw counts as "not yet". */
export async function waitFor<T>(what: string, look: () => T | Promise<T>, limitMs = 25_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + limitMs
  let cause: unknown
  do {
    try {
      const found = await look()
      if (found) return found
    } catch (error) {
      cause = error
    }
    await sleep(40)
  } while (Date.now() < deadline)
  throw new Error(`gave up waiting for ${what}`, { cause })
}
