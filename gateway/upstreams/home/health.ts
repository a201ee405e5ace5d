const DOUBTS_BEFORE_PROBE = 3
/** A loaded model writes one token in far less. */
const PROBE_OVERDUE_MS = 20_000
const FIRST_REST_MS = 5000
const LONGEST_REST_MS = 60_000

/**
 * Whether a model works on its host. A request that fails may be to blame itself, so it only raises a doubt.
 * Nothing but a probe of our own makes the model count as failing.
 */
export class Health {
  /** A check is waiting or running. */
  isBeingChecked = false
  /** Unset while no probe is at the engine. */
  probeSince?: number
  /** When the model last produced anything, for anybody. */
  producedAt = 0
  #doubts = 0
  #failedProbes = 0
  #restUntil = 0

  /** While this holds, requests go elsewhere first. After a rest they try the model again. */
  get failing(): boolean {
    return this.isSilent || Date.now() < this.#restUntil
  }

  /** It ends with the first token, so an engine that was only busy is not held against it afterwards. */
  get isSilent(): boolean {
    return Date.now() - Math.max(this.probeSince ?? Infinity, this.producedAt) > PROBE_OVERDUE_MS
  }

  get needsProbe(): boolean {
    return this.#doubts >= DOUBTS_BEFORE_PROBE && !this.failing
  }

  doubt(): void {
    this.#doubts++
  }

  answered(): void {
    this.#doubts = 0
    this.#failedProbes = 0
    this.#restUntil = 0
  }

  probeFailed(): void {
    this.#restUntil = Date.now() + Math.min(FIRST_REST_MS * 2 ** this.#failedProbes++, LONGEST_REST_MS)
  }
}
