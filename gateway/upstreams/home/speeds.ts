import type { Abilities } from '../../../shared/inventory.ts'

/** How much a new sample moves an average. */
const WEIGHT = 0.3
/** Older timings predict no miss, so that a home that was slow once is tried again. */
const FRESH_MS = 10 * 60_000
const ASSUMED_TOKENS_PER_SECOND = 20
const STRIKES = 3
const FIRST_REST_MS = 5000
const LONGEST_REST_MS = 60_000

/** What is stored about a model on a host. */
export interface Learnt {
  /** What the engine said of the model. When that changes, so may the rest. */
  signature: string
  abilities?: Partial<Abilities>
  tokensPerSecond?: number
  prefillPerSecond?: number
  prefillAt?: number
  jobMs?: number
}

export interface Timing {
  /** Prompt tokens that the engine had to read. Unset if the wait also held a load or a whole call. */
  prefilled?: number
  firstTokenMs: number
  totalMs: number
  /** Tokens that came after the first. */
  streamed: number
}

const blend = (average: number | undefined, sample: number) => (average ?? sample) * (1 - WEIGHT) + sample * WEIGHT

/** How fast and how dependable a model has been on one host. */
export class TrackRecord {
  readonly learnt: Learnt
  #strikes = 0
  #restUntil = 0

  constructor(learnt: Learnt) {
    this.learnt = learnt
  }

  get failing(): boolean {
    return Date.now() < this.#restUntil
  }

  writingMs(tokens: number): number {
    return (1000 * tokens) / (this.learnt.tokensPerSecond ?? ASSUMED_TOKENS_PER_SECOND)
  }

  /** Zero where it is not known. */
  prefillMs(tokens: number): number {
    const { prefillPerSecond, prefillAt = 0 } = this.learnt
    return prefillPerSecond && Date.now() - prefillAt < FRESH_MS ? (1000 * tokens) / prefillPerSecond : 0
  }

  succeeded({ prefilled = 0, firstTokenMs, totalMs, streamed }: Timing): void {
    const { learnt } = this
    this.#strikes = 0
    this.#restUntil = 0
    learnt.jobMs = blend(learnt.jobMs, totalMs)
    // Short samples are mostly overhead.
    const writingMs = totalMs - firstTokenMs
    if (streamed >= 8 && writingMs >= 100)
      learnt.tokensPerSecond = blend(learnt.tokensPerSecond, (1000 * streamed) / writingMs)
    if (prefilled < 256 || firstTokenMs < 1) return
    learnt.prefillPerSecond = blend(learnt.prefillPerSecond, (1000 * prefilled) / firstTokenMs)
    learnt.prefillAt = Date.now()
  }

  /** After a rest, requests try it again; each further failure doubles the rest. */
  failed(): void {
    if (this.failing || ++this.#strikes < STRIKES) return
    this.#restUntil = Date.now() + Math.min(FIRST_REST_MS * 2 ** (this.#strikes - STRIKES), LONGEST_REST_MS)
  }
}
