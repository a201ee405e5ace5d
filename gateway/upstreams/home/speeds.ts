import type { Learnt } from '../../state/store/tables/hosts.ts'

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
 * How fast a model is on one host. The speed of reading can send a prompt to the cloud, so it is kept for each
 * person: it says as much about that person's requests as about the host.
 */
export class Speeds {
  readonly #learnt: Learnt

  constructor(learnt: Learnt) {
    this.#learnt = learnt
  }

  writingMs(tokens: number): number {
    return (1000 * tokens) / (this.#learnt.tokensPerSecond ?? ASSUMED_TOKENS_PER_SECOND)
  }

  /** Zero where it is not known. */
  prefillMs(person: string, tokens: number): number {
    const perSecond = this.#prefillOf(person)
    return perSecond ? (1000 * tokens) / perSecond : 0
  }

  /** By the last timing of anybody's, however old. It is only ever shown. */
  usualPrefillMs(tokens: number): number {
    const perSecond = Object.values(this.#learnt.prefill ?? {}).at(-1)?.perSecond
    return perSecond ? (1000 * tokens) / perSecond : 0
  }

  add(person: string, { prefilled, firstTokenMs, totalMs, streamed }: Sample): void {
    const learnt = this.#learnt
    // Short samples are mostly overhead.
    const writingMs = totalMs - firstTokenMs
    if (streamed >= 8 && writingMs >= 100)
      learnt.tokensPerSecond = blend(learnt.tokensPerSecond, (1000 * streamed) / writingMs)
    if (prefilled < 256 || firstTokenMs < 1) return
    const own = { perSecond: blend(this.#prefillOf(person), (1000 * prefilled) / firstTokenMs), at: Date.now() }
    const others = Object.entries(learnt.prefill ?? {}).filter(([other, { at }]) => other !== person && isFresh(at))
    learnt.prefill = Object.fromEntries([...others.slice(1 - MAX_PEOPLE_TIMED), [person, own]])
  }

  #prefillOf(person: string): number | undefined {
    const speed = this.#learnt.prefill?.[person]
    return isFresh(speed?.at) ? speed?.perSecond : undefined
  }
}
