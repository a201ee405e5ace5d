/** A longer delay overflows, and its timer then fires at once. */
const LONGEST_DELAY_MS = 2 ** 31 - 1

/** A duration that somebody wrote, as a delay that a timer can hold. */
export const timerDelay = (ms: number) => Math.min(ms, LONGEST_DELAY_MS)
