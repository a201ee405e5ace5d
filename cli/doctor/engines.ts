import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { discoverEngines } from '../../daemon/engines/discover.ts'
import type { EngineSettings } from '../../daemon/engines/driver.ts'
import { type Engines, startEngines } from '../../daemon/engines/index.ts'
import type { Budget } from '../../shared/config/schema.ts'
import type { Backend } from '../../shared/events.ts'
import { sameModel } from '../../shared/model-names.ts'
import { pack } from '../../shared/tunnel/json.ts'
import { type Finding, fail, ok, warn } from './finding.ts'
import { checkModel } from './model.ts'

export async function* checkEngines(
  settings: EngineSettings,
  budget: Budget,
  wanted?: string,
): AsyncGenerator<Finding> {
  const found = await discoverEngines(settings)
  if (!found.length) yield warn('engine', 'none runs on this machine', "Start one, or run doctor on the GPU's machine.")
  for (const { online, kind, url, models, trouble } of found) {
    if (!online) yield fail('engine', `${url}: ${trouble}`, 'Start it, or correct daemon.engines.')
    else if (!models.length)
      yield fail('engine', `${kind} at ${url} has no model`, 'Load one, as with "ollama pull qwen3:8b".')
    else yield ok('engine', `${kind} at ${url} has ${models.length} models`)
  }
  const choices = found.flatMap(({ id, kind, models }) =>
    models.filter(({ chat }) => chat).map((model) => ({ id, kind, model })),
  )
  const usual = choices.find(({ model }) => model.loaded) ?? (choices.length === 1 ? choices[0] : undefined)
  const choice = wanted ? choices.find(({ model }) => sameModel(model.name, wanted)) : usual
  const pickOne = `Give --model with one of: ${choices.map(({ model }) => model.name).join(', ')}`
  if (!choice) {
    if (wanted) yield fail('model', `no engine here has a chat model named ${wanted}`, pickOne)
    else if (choices.length) yield warn('model', 'none is loaded, so none was tried', pickOne)
    return
  }
  // A folder of its own, so that the daemon's idea of the last used model stays.
  const dataDir = mkdtempSync(join(tmpdir(), 'hearthgate-'))
  const engines = await startEngines({ config: { ...settings, warm: false }, dataDir, onChange() {} })
  try {
    yield* checkModel(backendOf(engines, choice.id), { ...choice.model }, budget, choice.kind)
  } catch (error) {
    yield fail('model', `${choice.model.name}: ${(error as Error).message}`, "See the engine's own log.")
  } finally {
    await engines.close()
    rmSync(dataDir, { recursive: true, force: true })
  }
}

const backendOf =
  (engines: Engines, id: string): Backend =>
  ({ messages, tools, ...settings }, signal) => {
    const batches = new PassThrough({ objectMode: true })
    engines
      .chat(id, settings, pack({ messages, tools }), (batch) => void batches.write(batch), signal)
      .then(
        () => batches.end(),
        (error) => batches.destroy(error),
      )
    return batches
  }
