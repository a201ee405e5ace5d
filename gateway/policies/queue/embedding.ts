import type { Embeddings } from '../../../shared/embeddings.ts'
import { toFault } from '../../../shared/faults.ts'
import type { HomeModel } from '../../upstreams/home/host.ts'
import { offlineFault, rank } from '../../upstreams/home/placement.ts'
import type { EmbedJob } from './embed-job.ts'

/** How long a job that lost its host waits for one to come back. */
const REDIAL_WAIT_MS = 20_000
const LOOK_EVERY_MS = 250
const MAX_LOSSES = 5

/** Embeddings stay home: another model's vectors would corrupt an index. */
export async function embedAtHome(
  job: EmbedJob,
  places: () => HomeModel[],
  signal: AbortSignal,
): Promise<Embeddings & { place: HomeModel }> {
  let first: HomeModel | undefined
  // The same name on another engine, or in another size, may be another quantisation.
  const alike = (place: HomeModel) =>
    !first || (place.engine.kind === first.engine.kind && place.profile.size === first.profile.size)

  for (let losses = 0, giveUpAt = 0; ; ) {
    signal.throwIfAborted()
    const [place] = rank(places().filter(alike))
    if (!place) {
      if (Date.now() >= giveUpAt) throw offlineFault(job.request.model, places())
      await new Promise((resume) => setTimeout(resume, LOOK_EVERY_MS))
      continue
    }
    first ??= place
    try {
      await place.host.slicer.run(job, signal)
      return { vectors: job.vectors, tokens: Math.round(job.tokens), place }
    } catch (error) {
      if (toFault(error).code !== 'host_offline' || ++losses > MAX_LOSSES) throw error
      giveUpAt = Date.now() + REDIAL_WAIT_MS
    }
  }
}
