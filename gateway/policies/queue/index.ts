import { onAbort } from '../../../shared/abort.ts'
import type { RequestRecord } from '../../../shared/api/records.ts'
import type { Chat } from '../../../shared/chat.ts'
import { type Backend, finishOf, statusBatch } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import type { Host, Place } from '../../upstreams/home/host.ts'
import { embedOn } from '../../upstreams/home/operations.ts'
import type { Schedule } from '../../upstreams/home/placement.ts'
import { givingWay } from './giving-way.ts'
import { HostQueue } from './host-queue.ts'
import { IdleLine } from './idle-line.ts'
import { Slicer } from './slicer.ts'
import type { Job } from './ticket.ts'
import type { ToolPause } from './tool-pause.ts'

interface JobPlan {
  readonly caller: { identity: string }
  readonly kind: Job['kind']
}

export interface QueuePlan extends JobPlan {
  /** The caller is told its place in line. */
  readonly interactive: boolean
  readonly stream: boolean
}

type QueueRecord = Pick<RequestRecord, 'queueMs'>

/** The gateway's own work takes its turn like a person's. */
const OWN_WORK: JobPlan = { caller: { identity: '' }, kind: 'background' }

const jobOf = ({ caller, kind }: JobPlan, { engine, profile }: Place): Job => ({
  person: caller.identity,
  kind,
  model: profile.name,
  engine: engine.id,
})

interface HostLines {
  queue: HostQueue
  slicer: Slicer
  idle: IdleLine
}

/** Each host's queue for chats, its slicer for embeddings, and its line of work for idle times. */
export class Queues implements Schedule {
  readonly #byHost = new WeakMap<Host, HostLines>()

  of(host: Host): HostLines {
    const known = this.#byHost.get(host)
    if (known) return known
    const idle = new IdleLine()
    const slicer = new Slicer({
      onBusy: (busy) => idle.setBusy('embed', busy),
      control: (message) => host.runningEngines && host.link.control(message),
      canStop: (model) => placeOf(host, model)?.profile.stopsEmbedding === true,
      embed: async (request, signal) => embedOn(host.link, engineWith(host, request.model), request, signal),
    })
    const queue = new HostQueue((busy) => {
      slicer.setBusy(busy)
      idle.setBusy('chat', busy)
    })
    host.onEnginesChanged = () => {
      queue.setEngines(host.runningEngines ?? [])
      slicer.setIndexing(!!host.runningEngines && host.inventory.toolServers.some(({ library }) => library?.pending))
      if (!host.runningEngines) slicer.reset(new Fault('host_offline'))
    }
    host.onEnginesChanged()
    this.#byHost.set(host, { queue, slicer, idle })
    return { queue, slicer, idle }
  }

  load(host: Host): number {
    return this.of(host).queue.load
  }

  running(host: Host): number {
    return this.of(host).queue.running.size
  }

  async runInBackground(place: Place, work: () => Promise<void>): Promise<void> {
    const { queue } = this.of(place.host)
    const ticket = queue.enter(jobOf(OWN_WORK, place))
    try {
      await ticket.changed()
      if (ticket.fault) throw ticket.fault
      await work()
    } finally {
      queue.leave(ticket)
    }
  }

  /** Holds one slot for all that `backend` does, so that a retry neither queues again nor loses its cache. */
  queued(plan: QueuePlan, record: QueueRecord, place: Place, pause: ToolPause, backend: Backend): Backend {
    const inSlot =
      (giveWay?: () => void): Backend =>
      (chat, signal) =>
        this.#inSlot(plan, record, place, pause, backend, chat, signal, giveWay)
    return plan.kind === 'background' ? givingWay(inSlot, plan.stream) : inSlot()
  }

  async *#inSlot(
    plan: QueuePlan,
    record: QueueRecord,
    place: Place,
    pause: ToolPause,
    backend: Backend,
    chat: Chat,
    signal: AbortSignal,
    giveWay?: () => void,
  ) {
    const { queue } = this.of(place.host)
    const ticket = queue.enter(jobOf(plan, place), giveWay)
    pause.end()
    const stopListening = onAbort(signal, () => queue.leave(ticket, toFault(signal.reason)))
    try {
      if (plan.interactive) queue.watch(ticket)
      for (let shown = 0; ticket.state === 'waiting'; await ticket.changed()) {
        const position = queue.ahead(ticket) + 1
        if (plan.interactive && position !== shown) yield statusBatch({ state: 'queued', place: position })
        shown = position
      }
      if (ticket.fault) throw ticket.fault
      record.queueMs = (record.queueMs ?? 0) + Date.now() - ticket.since
      yield statusBatch({ state: place.profile.loaded ? 'working' : 'loading' })

      for await (const batch of backend(chat, signal)) {
        const finish = finishOf(batch)
        if (finish?.reason === 'tool_calls' && chat.tools && plan.kind === 'chat') pause.begin(queue)
        if (finish) queue.leave(ticket)
        yield batch
      }
    } finally {
      stopListening()
      queue.leave(ticket)
    }
  }
}

const placeOf = (host: Host, model: string) =>
  host.models.values().find(({ engine, profile }) => profile.name === model && engine.online)

function engineWith(host: Host, model: string): string {
  const place = placeOf(host, model)
  if (!place) throw new Fault('engine_unavailable')
  return place.engine.id
}
