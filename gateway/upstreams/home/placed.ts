import { childOf } from '../../../shared/abort.ts'
import type { RequestRecord } from '../../../shared/api/records.ts'
import type { Chat } from '../../../shared/chat.ts'
import { type Backend, type ChatEvent, isToken, statusBatch } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { type Candidate, type Forecast, LOST_RACE } from '../candidate.ts'
import { StallWatch } from '../stall.ts'
import { readerAt, roomAt } from './cache.ts'
import { checkUp, mayBeEngineFault } from './check-up.ts'
import type { Place } from './host.ts'
import { type HomePlan, missAt, rank, type Schedule, unavailableFault } from './placement.ts'

/** How long a call may be that an engine writes in silence: before the first token, and in mid-answer. */
const FIRST_CALL_TOKENS = 400
const LATER_CALL_TOKENS = 4000
/** How long a host may take to show that it is awake, when another could have the job. */
const WAKE_CHECK_MS = 1000
const LONG_READ_MS = 2000

type BackendAt = (place: Place) => Backend
type HomeRecord = Pick<RequestRecord, 'host'>

/** Home as a candidate. It tries the best place, and the others if that fails before its first token. */
export const placed = (plan: HomePlan, record: HomeRecord, schedule: Schedule, backendAt: BackendAt): Candidate =>
  new HomeCandidate(plan, record, schedule, backendAt)

class HomeCandidate implements Candidate {
  readonly route = 'local'
  readonly #plan: HomePlan
  readonly #record: HomeRecord
  readonly #schedule: Schedule
  readonly #backendAt: BackendAt
  /** The place whose engine has the request now. */
  #working?: Place

  constructor(plan: HomePlan, record: HomeRecord, schedule: Schedule, backendAt: BackendAt) {
    this.#plan = plan
    this.#record = record
    this.#schedule = schedule
    this.#backendAt = backendAt
  }

  forecast(chat: Chat): Forecast {
    if (this.#working)
      return { silentMs: isAwake(this.#working) ? silenceMs(this.#working, chat, FIRST_CALL_TOKENS) : 0 }
    const misses = rank(this.#plan.places(), this.#schedule, this.#plan.conversation).map((place) =>
      missAt(place, this.#plan, chat),
    )
    return { miss: misses.includes(undefined) ? undefined : misses[0], silentMs: 0 }
  }

  backend(): Backend {
    return (chat, signal) => this.#answer(chat, signal)
  }

  async *#answer(chat: Chat, parent: AbortSignal): AsyncGenerator<ChatEvent[]> {
    let places = this.#plan.places()
    let fault: Fault | undefined
    for (;;) {
      const [place, spare] = rank(places, this.#schedule, this.#plan.conversation)
      if (!place) throw fault ?? unavailableFault(this.#plan.homeModel, places)
      this.#record.host = place.host.row.name
      const { controller, detach } = childOf(parent)
      const wakeCheck = spare && abortIfAsleep(place, controller, this.#plan.budget.firstToken)
      const stall = new StallWatch(this.#plan.budget.stall + silenceMs(place, chat, LATER_CALL_TOKENS), controller)
      let produced = false
      try {
        for await (const batch of this.#backendAt(place)(chat, controller.signal)) {
          stall.heard()
          // Background work that gave way starts from nothing, and is silent while it waits.
          produced &&= !batch.some(isQueued)
          if (!produced && batch.some(isToken)) {
            produced = true
            place.host.asked.note(this.#plan.conversation, readerAt(place, this.#plan.caller.identity), chat)
          }
          const hasBegun = !produced && batch.some(isAtEngine)
          if (hasBegun) this.#working = place
          yield hasBegun && this.#plan.interactive ? withReadingTime(batch, place, chat) : batch
          if (produced) stall.listen()
        }
        return
      } catch (error) {
        fault = toFault(error)
        if (mayBeEngineFault(fault)) this.#doubt(place)
        if (produced || !fault.mayFailOver || parent.aborted) throw fault
        places = places.filter((other) => other !== place)
      } finally {
        if (!produced && parent.reason === LOST_RACE) this.#afterLostRace(place)
        this.#working = undefined
        clearTimeout(wakeCheck)
        stall.end()
        detach()
      }
    }
  }

  #doubt(place: Place): void {
    place.health.doubt()
    if (place.health.needsProbe) void checkUp(place, this.#schedule)
  }

  /** The host may be asleep, its model cold or its engine hung. The next request should not have to find out. */
  #afterLostRace(place: Place): void {
    if (!place.host.online) return
    place.host.link.ping()
    if (this.#working && place.profile.loaded) place.health.doubt()
    void checkUp(place, this.#schedule)
  }
}

const isAwake = ({ host }: Place) => host.online && !host.link.asleep

const isQueued = (event: ChatEvent) => event.type === 'status' && event.status.state === 'queued'

const isAtEngine = (event: ChatEvent) =>
  event.type === 'status' && (event.status.state === 'working' || event.status.state === 'loading')

/** Tells the caller of a long wait for the prompt to be read, so that it can show progress. */
function withReadingTime(batch: ChatEvent[], place: Place, chat: Chat): ChatEvent[] {
  const { host, profile, speeds } = place
  const cached = host.asked.tokensOf(chat, readerAt(place), roomAt(place))
  const readingMs = Math.round(speeds.usualPrefillMs(estimatePrompt(chat) - cached))
  return profile.loaded && readingMs >= LONG_READ_MS ? statusBatch({ state: 'working', readingMs }) : batch
}

/** How long the engine may write a call without a sign of life. */
function silenceMs({ profile, speeds }: Place, { tools, toolChoice, maxTokens = Infinity }: Chat, tokens: number) {
  const mayCall = profile.wholeCalls && profile.tools && tools?.length && toolChoice !== 'none'
  return mayCall ? speeds.writingMs(Math.min(tokens, maxTokens)) : 0
}

function abortIfAsleep({ host }: Place, stop: AbortController, firstTokenMs: number) {
  const heard = host.link.ping()
  return setTimeout(() => heard() || stop.abort(new Fault('host_offline')), Math.min(WAKE_CHECK_MS, firstTokenMs / 2))
}
