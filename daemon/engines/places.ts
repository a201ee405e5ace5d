import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import type { EngineAddress } from './client.ts'
import type { EngineSettings } from './driver.ts'

export const OLLAMA_URL = 'http://127.0.0.1:11434'
/** Ollama; llama-server, mlx-lm and mlx-vlm; LM Studio; vLLM. */
const USUAL_URLS = [OLLAMA_URL, ...[8080, 1234, 8000].map((port) => `http://127.0.0.1:${port}`)]
const CLI_MS = 5000
const CLI_INTERVAL_MS = 30_000

/** Somewhere that an engine may be. */
export interface Place {
  /** The same after a restart, and no address, since the gateway sees it. */
  id: string
  /** The owner named it, so it is reported even if nothing has ever answered there. */
  configured: boolean
  slots?: number
  locate(): Promise<EngineAddress | undefined>
}

export function placesOf({ engines }: EngineSettings): Place[] {
  if (!engines) return [...USUAL_URLS.map((url) => fixed({ url }, false)), foundryLocal()]
  // An engine that is listed twice would get twice its slots.
  return [...new Map(engines.map((engine) => fixed(engine, true)).map((place) => [place.id, place])).values()]
}

const fixed = (address: EngineAddress & { slots?: number }, configured: boolean): Place => ({
  id: hash('sha256', address.url.replace(/(\/v1)?\/*$/, '')).slice(0, 8),
  configured,
  slots: address.slots,
  locate: async () => address,
})

/** Foundry Local takes a new port at each start, and only its CLI knows which. */
function foundryLocal(): Place {
  let askedAt = -Infinity
  let url: string | undefined
  return {
    id: 'foundry',
    configured: false,
    async locate() {
      if (performance.now() - askedAt > CLI_INTERVAL_MS) {
        askedAt = performance.now()
        url = (await askFoundry('server', 'status', '--output', 'json')) ?? (await askFoundry('service', 'status'))
      }
      return url ? { url } : undefined
    },
  }
}

const askFoundry = (...args: string[]) =>
  new Promise<string | undefined>((resolve) => {
    execFile('foundry', args, { timeout: CLI_MS, windowsHide: true }, (_, output) =>
      resolve(output.match(/http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+/)?.[0]),
    )
  })
