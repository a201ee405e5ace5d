// One member with the default limits, who keeps sending bad input in a seeded order.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client } from '../support/client.ts'
import type { Home } from '../support/home.ts'
import { waitFor } from '../support/wait.ts'
import { type HostileKind, hostileKinds } from './hostile-requests.ts'
import { HANG_MS } from './load.ts'
import { type Random, seeded } from './random.ts'

const DEFAULT_LIMITS = { requestsPerMinute: undefined, concurrent: undefined }
const RATE_LIMITED = '429 rate_limited'
const RETRY_MS = 500
/** The limits are by the minute, so this leaves time for two fresh allowances. */
const THROUGH_MS = 130_000

type Phase = 'underFaults' | 'calm'

/** `through` counts the requests that reached the work that their kind is aimed at. */
type Tally = { through: number; outcomes: Record<string, number> }

export class HostileMember {
  readonly outcomes: Record<Phase, Record<string, Tally>>
  readonly #home: Home
  readonly #random: Random
  readonly #kinds = hostileKinds()
  readonly #lingering = new Map<HostileKind, Promise<unknown>>()
  /** The lingering kinds that the gateway has taken in and is holding now. */
  readonly #holding = new Set<HostileKind>()
  #member: Client
  #spells = 0

  constructor(home: Home, seed: string) {
    this.#home = home
    this.#random = seeded(`${seed} hostile`)
    const tallies = () => Object.fromEntries(this.#kinds.map(({ name }) => [name, { through: 0, outcomes: {} }]))
    this.outcomes = { underFaults: tallies(), calm: tallies() }
  }

  /** Sends until `spell` ends, and then waits for what is still under way. */
  async during(phase: Phase, spell: () => Promise<unknown>): Promise<void> {
    // As a new person it has a whole allowance, so even a short spell is not spent waiting for one.
    this.#member = await this.#home.addUser(`hostile ${++this.#spells}`, DEFAULT_LIMITS)
    const over = new AbortController()
    await Promise.all([spell().finally(() => over.abort()), this.#keepSending(phase, over.signal)])
    await Promise.all(this.#lingering.values())
  }

  /** Waits until each kind has got through with no fault to help or hinder. The complaints name any that never did. */
  async everyKindThrough(): Promise<void> {
    const isDone = (kind: HostileKind) => {
      const { through, outcomes } = this.outcomes.calm[kind.name]
      // To send it again would only repeat an unclear answer.
      return through || this.#holding.has(kind) || Object.keys(outcomes).some((each) => each.startsWith('unclear'))
    }
    await waitFor('every kind', () => this.#kinds.every(isDone), THROUGH_MS).catch(() => {})
  }

  async #keepSending(phase: Phase, spellOver: AbortSignal): Promise<void> {
    while (!spellOver.aborted) {
      for (const kind of this.#random.shuffled(this.#kinds)) {
        if (this.#lingering.has(kind)) continue
        const sending = this.#insist(kind, this.outcomes[phase][kind.name], spellOver)
        if (!kind.lingers) await sending
        else
          this.#lingering.set(
            kind,
            sending.finally(() => this.#lingering.delete(kind)),
          )
      }
    }
  }

  /** A kind keeps its turn while it is turned away, or the cheap kinds would use up each new allowance. */
  async #insist(kind: HostileKind, tally: Tally, spellOver: AbortSignal): Promise<void> {
    while (!spellOver.aborted) {
      const outcome = await this.#send(kind, spellOver)
      tally.outcomes[outcome] = (tally.outcomes[outcome] ?? 0) + 1
      if (kind.through.includes(outcome)) tally.through++
      if (outcome !== RATE_LIMITED && outcome !== 'connection lost') return
      await sleep(RETRY_MS)
    }
  }

  async #send(kind: HostileKind, spellOver: AbortSignal): Promise<string> {
    const done = new AbortController()
    const timer = setTimeout(() => done.abort(), HANG_MS)
    const onHeld = () => this.#holding.add(kind)
    const ending = await kind
      .send(this.#member, { signal: done.signal, spellOver, onHeld })
      .catch(() => 'connection lost')
    const outcome = done.signal.aborted ? 'hung' : ending
    this.#holding.delete(kind)
    clearTimeout(timer)
    done.abort()
    return outcome
  }
}
