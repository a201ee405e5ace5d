/** How long a slice should keep the GPU, which is the longest that a chat then waits for it. */
const TARGET_MS = 80
const SLOW_MS = 5 * TARGET_MS
const INPUT_WEIGHT = 40
const FIRST_WEIGHT = 128
const MAX_WEIGHT = 200_000
/** How much of the earlier samples each new one keeps. */
const MEMORY = 0.85

/** Stands for the work that a text takes. */
export const weightOf = (text: string) => INPUT_WEIGHT + text.length

/** Learns how much one slice may weigh, by fitting `ms = overhead + rate × weight` to recent slices. */
export class SliceSize {
  weight: number
  readonly #least: number
  #overhead = 0
  #count = 0
  #meanWeight = 0
  #meanMs = 0
  #variance = 0
  #covariance = 0
  #cold = true
  #hasTriedLarger = false

  constructor(first = FIRST_WEIGHT, least = INPUT_WEIGHT) {
    this.weight = first
    this.#least = least
  }

  record(weight: number, ms: number): void {
    // The first slice may have loaded the model.
    if (this.#cold) {
      this.#cold = false
      return
    }
    this.#fit(weight, ms)
    const overhead = Math.min(this.#overhead, ms * 0.9)
    // Where each request costs a lot by itself, slices that met the target would be nearly all overhead.
    const workMs = Math.max(TARGET_MS - overhead, overhead)
    const ideal = (weight * workMs) / Math.max(ms - overhead, 0.01)
    // A light slice says little about heavy ones, so it may not raise the size far, nor lower it while it was quick.
    const highest = Math.max(this.weight, Math.min(weight * 4, MAX_WEIGHT))
    const lowest = ms < TARGET_MS ? this.weight : Math.max(this.weight / 2, this.#least)
    this.weight = Math.max(lowest, Math.min(ideal, highest))
    // If even the smallest slice is slow, only a larger one can show whether that is the cost of the request itself.
    if (this.weight > this.#least || ms < SLOW_MS || this.#hasTriedLarger) return
    this.#hasTriedLarger = true
    this.weight *= 2.5
  }

  #fit(weight: number, ms: number): void {
    this.#count = this.#count * MEMORY + 1
    const offset = weight - this.#meanWeight
    this.#meanWeight += offset / this.#count
    this.#meanMs += (ms - this.#meanMs) / this.#count
    this.#variance = this.#variance * MEMORY + offset * (weight - this.#meanWeight)
    this.#covariance = this.#covariance * MEMORY + offset * (ms - this.#meanMs)
    const spread = Math.sqrt(this.#variance / this.#count) / this.#meanWeight
    if (spread < 0.25) return
    const rate = Math.max(0, this.#covariance / this.#variance)
    this.#overhead = Math.max(0, this.#meanMs - rate * this.#meanWeight)
  }
}
