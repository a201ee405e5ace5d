import type { RequestRecord } from '../../../shared/api/records.ts'
import type { Embeddings, EmbedRequest } from '../../../shared/embeddings.ts'
import { toFault } from '../../../shared/faults.ts'
import type { Place } from '../../upstreams/home/host.ts'
import { rank, unavailableFault } from '../../upstreams/home/placement.ts'
import { EmbedJob } from './embed-job.ts'
import type { Queues } from './index.ts'

/** How long a job that lost its host waits for one to come back. */
const REDIAL_WAIT_MS = 20_000
const LOOK_EVERY_MS = 250
const MAX_LOSSES = 5

interface EmbeddingPlan {
  readonly caller: { identity: string }
  readonly homeModel: string
  places(): Place[]
}

/** Embeddings stay home: another model's vectors would corrupt an index. */
export async function embedAtHome(
  plan: EmbeddingPlan,
  record: Pick<RequestRecord, 'route' | 'host' | 'promptTokens'>,
  queues: Queues,
  request: EmbedRequest,
  signal: AbortSignal,
): Promise<Embeddings> {
  const job = new EmbedJob(plan.caller.identity, { ...request, model: plan.homeModel })
  try {
    const { host } = await runOnAnyHost(job, plan.places, queues, signal)
    record.route = 'local'
    record.host = host.row.name
    return { vectors: job.vectors, tokens: Math.round(job.tokens) }
  } finally {
    record.promptTokens = Math.round(job.tokens)
  }
}

/** Returns the place that finished the job. */
async function runOnAnyHost(job: EmbedJob, places: () => Place[], queues: Queues, signal: AbortSignal): Promise<Place> {
  let first: Place | undefined
  // The same name on another engine, or in another size, may be another quantisation.
  const alike = (place: Place) =>
    !first || (place.engine.kind === first.engine.kind && place.profile.size === first.profile.size)

  for (let losses = 0, giveUpAt = 0; ; ) {
    signal.throwIfAborted()
    const [place] = rank(places().filter(alike), queues)
    if (!place) {
      if (Date.now() >= giveUpAt) throw unavailableFault(job.request.model, places())
      await new Promise((resume) => setTimeout(resume, LOOK_EVERY_MS))
      continue
    }
    first ??= place
    try {
      await queues.of(place.host).slicer.run(job, signal)
      return place
    } catch (error) {
      if (toFault(error).code !== 'host_offline' || ++losses > MAX_LOSSES) throw error
      giveUpAt = Date.now() + REDIAL_WAIT_MS
    }
  }
}
