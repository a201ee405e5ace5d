import type { EngineInfo } from '../../shared/inventory.ts'
import type { EngineSettings } from './driver.ts'
import { Engine } from './engine.ts'
import { placesOf } from './places.ts'

export interface Discovery extends EngineInfo {
  url?: string
  /** Why a configured engine is offline. */
  trouble?: string
}

/** One look, as the daemon would take it: the engines that answer, and the configured ones that don't. */
export async function discoverEngines(settings: EngineSettings): Promise<Discovery[]> {
  const engines = placesOf(settings).map((place) => new Engine(place, settings, () => {}))
  await Promise.all(engines.map((engine) => engine.look()))
  for (const engine of engines) engine.close()
  return engines.filter(({ known }) => known).map(({ info, url, trouble }) => ({ ...info, url, trouble }))
}
