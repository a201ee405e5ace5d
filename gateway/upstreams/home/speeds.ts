import type { Learnt, Timings } from '../../state/store/tables/hosts.ts'

/** How much a new sample moves an average. */
const WEIGHT = 0.3
/** Older timings predict no miss, so that a home that was slow once is tried again. */
const FRESH_MS = 10 * 60_000
const ASSUMED_TOKENS_PER_SECOND = 20
const MAX_PEOPLE_TIMED = 50

/** One generation, timed. */
export interface Sample {
  /** Prompt tokens that the engine had to read. Zero if the wait also held a load, an image or a whole call. */
  prefilled: number
  firstTokenMs: number
  totalMs: number
  /** Tokens that came after the first. */
  streamed: number
}

const blend = (average: number | undefined, sample: number) => (average ?? sample) * (1 - WEIGHT) + sample * WEIGHT

const isFresh = (at = 0) => Date.now() - at < FRESH_MS

/**
 * How fast a model is on one host. Timings that can send a prompt to the cloud are kept for each person,
 * since they say as much about that person's requests as about the host.
 */
export class Speeds {
  readonly #learnt: Learnt

  constructor(learnt: Learnt) {
    this.#learnt = learnt
  }

  writingMs(tokens: number): number {
    return (1000 * tokens) / (this.#learnt.tokensPerSecond ?? ASSUMED_TOKENS_PER_SECOND)
  }

  /** How long a whole job takes. Zero where it is not known. */
  jobMs(person: string): number {
    return this.#timingsOf(person)?.jobMs ?? 0
  }

  /** Zero where it is not known. */
  prefillMs(person: string, tokens: number): number {
    const { prefillPerSecond, prefillAt } = this.#timingsOf(person) ?? {}
    return prefillPerSecond && isFresh(prefillAt) ? (1000 * tokens) / prefillPerSecond : 0
  }

  add(person: string, { prefilled, firstTokenMs, totalMs, streamed }: Sample): void {
    const timings = this.#timingsOf(person) ?? this.#startTiming(person, totalMs)
    timings.at = Date.now()
    timings.jobMs = blend(timings.jobMs, totalMs)
    // Short samples are mostly overhead.
    const writingMs = totalMs - firstTokenMs
    if (streamed >= 8 && writingMs >= 100)
      this.#learnt.tokensPerSecond = blend(this.#learnt.tokensPerSecond, (1000 * streamed) / writingMs)
    if (prefilled < 256 || firstTokenMs < 1) return
    timings.prefillPerSecond = blend(timings.prefillPerSecond, (1000 * prefilled) / firstTokenMs)
    timings.prefillAt = timings.at
  }

  #timingsOf(person: string): Timings | undefined {
    const timings = this.#learnt.timings?.[person]
    return isFresh(timings?.at) ? timings : undefined
  }

  #startTiming(person: string, jobMs: number): Timings {
    const others = Object.entries(this.#learnt.timings ?? {}).filter(([, { at }]) => isFresh(at))
    const timings = { at: Date.now(), jobMs }
    this.#learnt.timings = Object.fromEntries([...others.slice(1 - MAX_PEOPLE_TIMED), [person, timings]])
    return timings
  }
}
