// Has a model read a conversation before its next question is sent. Nothing here can reach a provider or run a tool.
import { onAbort } from '../../../shared/abort.ts'
import type { Chat } from '../../../shared/chat.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { log } from '../../../shared/log.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { MinuteWindow } from '../../state/usage/window.ts'
import { readerAt, wouldEvict } from '../../upstreams/home/cache.ts'
import { modelAt } from '../../upstreams/home/engine.ts'
import type { Place } from '../../upstreams/home/host.ts'
import { warmOn } from '../../upstreams/home/operations.ts'
import { type HomePlan, isOnline, rank } from '../../upstreams/home/placement.ts'
import { type GuardOptions, guard } from '../guard/index.ts'
import type { IdleWork } from '../queue/idle-line.ts'
import type { Queues } from '../queue/index.ts'
import { reading } from './reading.ts'

/** By then the question has been sent, or will not be. */
const LIFE_MS = 10 * 60_000
/** Behind one trusted key, so many end users can be prepared for at once. */
const MOST_A_PERSON = 8
const MOST_A_MINUTE = 60
const DROPPED = new Fault('cancelled')
/** By other work of the same person's for the same model. */
const REPLACED = new Fault('cancelled')

export interface PreparePlan extends HomePlan {
  readonly caller: { identity: string; user: { id: string } }
  readonly guarded: boolean
}

export interface Preparation extends GuardOptions {
  /** How long the host must have been idle. */
  quietMs?: number
  signal?: AbortSignal
}

export class Preparer {
  readonly #queues: Queues
  readonly #asked = new WeakMap<object, MinuteWindow>()
  /** By identity, the oldest first. */
  readonly #underWay = new Map<string, { owner: string; model: string; stop: AbortController }>()

  constructor(queues: Queues) {
    this.#queues = queues
  }

  /** Throws if the person asks too often. It has a count of its own, so that it takes nothing from their questions. */
  admit(user: object): void {
    const asked = this.#asked.get(user) ?? new MinuteWindow()
    const now = Date.now()
    this.#asked.set(user, asked)
    if (asked.count(now) >= MOST_A_MINUTE)
      throw new Fault('rate_limited', `At most ${MOST_A_MINUTE} prompts a minute are prepared.`, {
        retryAfter: asked.wait(now),
      })
    asked.add(now)
  }

  /** The real request has come, or a newer draft. */
  drop(identity: string, forModel?: string): void {
    const earlier = this.#underWay.get(identity)
    earlier?.stop.abort(earlier.model === forModel ? REPLACED : DROPPED)
    this.#underWay.delete(identity)
  }

  /** Resolves when it is over, however it ended. `chatOf` gives the chat as the guard would get it. */
  async prepare(
    plan: PreparePlan,
    chatOf: (signal: AbortSignal) => Promise<Chat>,
    preparation: Preparation = {},
  ): Promise<void> {
    const { user } = plan.caller
    // The gateway's own work has one place for each assistant.
    const identity = plan.caller.identity || `/${plan.conversation}`
    this.drop(identity, plan.homeModel)
    const [oldest, ...others] = [...this.#underWay].filter(([, { owner }]) => owner === user.id)
    if (oldest && others.length + 1 >= MOST_A_PERSON) this.drop(oldest[0])
    const stop = new AbortController()
    this.#underWay.set(identity, { owner: user.id, model: plan.homeModel, stop })
    const timer = setTimeout(() => stop.abort(DROPPED), LIFE_MS)
    if (preparation.signal) onAbort(preparation.signal, () => stop.abort(DROPPED))
    try {
      const [place] = rank(plan.places(), this.#queues, plan.conversation)
      // Work that nobody has asked for goes to no engine that may be a paid service.
      if (!place || (!plan.caller.identity && !place.profile.grammar)) return
      const chat = await chatOf(stop.signal)
      const work: IdleWork<void> = (signal, atPause) => this.#read(plan, place, chat, preparation, signal, atPause)
      await this.#queues.of(place.host).idle.run(preparation.quietMs ?? 0, work, stop.signal)
    } catch (error) {
      const { code } = toFault(error)
      if (code !== 'cancelled')
        log.info('a prompt for {model} was not prepared: {code}', { model: plan.homeModel, code })
    } finally {
      clearTimeout(timer)
      if (this.#underWay.get(identity)?.stop === stop) this.#underWay.delete(identity)
    }
  }

  async #read(
    plan: PreparePlan,
    place: Place,
    chat: Chat,
    preparation: Preparation,
    signal: AbortSignal,
    atPause: () => void,
  ): Promise<void> {
    const person = plan.caller.identity
    const { loaded } = place.profile
    // Work that nobody has asked for loads no model.
    if (!isOnline(place) || wouldEvict(place, person, chat) || (!person && !loaded)) return
    if (!loaded) await this.#load(place, signal)
    function onProgress(share: number) {
      place.host.asked.note(plan.conversation, readerAt(place, person), chat, Math.round(share * estimatePrompt(chat)))
      if (share < 1) atPause()
    }
    const engine = reading(place, { key: plan.conversation, person, stallMs: plan.budget.stall, onProgress })
    // A limit of one token marks a probe.
    const asked = chat.maxTokens === 1 ? { ...chat, maxTokens: 2 } : chat
    for await (const _ of (plan.guarded ? guard(engine, modelAt(plan, place), preparation) : engine)(asked, signal))
      return
  }

  /** Some engines give a load up when its request is cancelled, so it goes on if the chat that has come needs it too. */
  async #load(place: Place, signal: AbortSignal): Promise<void> {
    const { queue } = this.#queues.of(place.host)
    const loading = new AbortController()
    const isWanted = () => [...queue.running, ...queue.waiting].some(({ model }) => model === place.profile.name)
    const stopListening = onAbort(
      signal,
      () => signal.reason === REPLACED || isWanted() || loading.abort(signal.reason),
    )
    await warmOn(place.host.link, place.engine.id, place.profile.name, loading.signal).finally(stopListening)
    signal.throwIfAborted()
  }
}
