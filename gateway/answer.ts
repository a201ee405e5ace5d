// The path of every request. docs/architecture.md walks through it.
import type { Chat } from '../shared/chat.ts'
import type { Embeddings, EmbedRequest } from '../shared/embeddings.ts'
import type { Backend } from '../shared/events.ts'
import { estimateText } from '../shared/tokens.ts'
import type { EmbedPlan, Plan, StandingPlan } from './plan/plan.ts'
import type { Calibrator } from './policies/aids/calibrator.ts'
import { aided } from './policies/aids/index.ts'
import { askAside } from './policies/aside.ts'
import type { Assistants } from './policies/assistant/index.ts'
import type { Attachments } from './policies/attachments.ts'
import { withClosingLine, withoutClosingLines } from './policies/closing-line.ts'
import { failover } from './policies/failover/index.ts'
import { withWholeDocuments } from './policies/fit/documents.ts'
import type { GuardTarget } from './policies/guard/index.ts'
import { type Meter, newRecord } from './policies/meter/index.ts'
import { Preparer } from './policies/prepare/index.ts'
import { NO_QUESTION } from './policies/prepare/prefix.ts'
import { embedAtHome } from './policies/queue/embedding.ts'
import type { Queues } from './policies/queue/index.ts'
import { ToolPause } from './policies/queue/tool-pause.ts'
import { reported } from './policies/report.ts'
import type { Departures } from './state/departures.ts'
import type { WorkShares } from './state/usage/shares.ts'
import { viaExit } from './upstreams/cloud/exit.ts'
import { CLOUD_MODEL } from './upstreams/cloud/provider.ts'
import { engine, modelAt } from './upstreams/home/engine.ts'
import { placed } from './upstreams/home/placed.ts'

const STANDBY_QUIET_MS = 5000

export type Answering = ReturnType<typeof answering>

export function answering(
  meter: Meter,
  attachments: Attachments,
  assistants: Assistants,
  queues: Queues,
  departures: Departures,
  work: WorkShares,
  calibrator: Calibrator,
) {
  const preparer = new Preparer(queues)
  const guardOptions = (plan: Plan) => ({
    onWork: (steps: number) => work.charge(plan.caller.user, steps),
    whole: !plan.stream,
    compacts: plan.compacts,
  })

  function chat(plan: Plan): Backend {
    if (plan.kind === 'chat') preparer.drop(plan.caller.identity, plan.homeModel)
    const record = newRecord(plan)
    const pause = new ToolPause()
    const guarded = (backend: Backend, model: GuardTarget) =>
      plan.guarded ? aided(backend, model, guardOptions(plan)) : withWholeDocuments(backend)

    const home = placed(plan, record, queues, (place) =>
      queues.queued(
        plan,
        record,
        place,
        pause,
        calibrator.watching(place, guarded(engine(plan, place), modelAt(plan, place))),
      ),
    )
    const providers = plan.standIns.map((standIn) =>
      viaExit(plan, standIn, departures.of(plan.caller, record), (exit) => guarded(exit, CLOUD_MODEL)),
    )
    const model = failover(plan, plan.usesHome ? [home, ...providers] : providers)
    const rounds = pause.around(plan, assistants.assisted(plan, model))
    return meter.metered(
      plan,
      record,
      withClosingLine(plan, reported(record, attachments.around(plan.caller.user.id, rounds))),
    )
  }

  /** The same chat, as the guard would first get it. */
  const firstChat = async (plan: Plan, asked: Chat, signal: AbortSignal) =>
    assistants.firstChat(plan, await attachments.withText(plan.caller.user.id, withoutClosingLines(asked), signal))

  /** For home alone. It never rejects. */
  const prepare = (plan: Plan, asked: Chat, signal: AbortSignal) =>
    preparer.prepare(plan, (stop) => firstChat(plan, asked, stop), { ...guardOptions(plan), signal })

  /** A question of the gateway's own at the end of a person's conversation, such as for a title. */
  async function aside(plan: Plan, asked: Chat, signal: AbortSignal) {
    const chat: Chat = { ...(await firstChat(plan, asked, signal)), toolChoice: 'none' }
    return askAside(queues, plan, chat, { ...guardOptions(plan), whole: true }, signal)
  }

  /** Has an assistant's prompt and tools read while its host is idle. */
  function standBy(plan: StandingPlan): Promise<void> {
    const chatOf = () => assistants.commonStart(plan, { model: plan.name, messages: [NO_QUESTION], params: {} })
    return preparer.prepare(plan, chatOf, { quietMs: STANDBY_QUIET_MS })
  }

  function embed(plan: EmbedPlan, request: EmbedRequest, signal: AbortSignal) {
    const record = newRecord(plan)
    const estimate = request.inputs.reduce((sum, text) => sum + estimateText(text), 0)
    return meter.run<Embeddings>(plan, record, estimate, signal, (metered) =>
      embedAtHome(plan, record, queues, request, metered),
    )
  }

  return { chat, prepare, aside, admitPreparing: (user: object) => preparer.admit(user), standBy, embed }
}
