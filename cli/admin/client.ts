import * as z from 'zod'
import { gatewayConfig } from '../../shared/config/schema.ts'
import { httpUrl } from '../../shared/config/values.ts'
import { Fault } from '../../shared/faults.ts'
import { tryParse } from '../../shared/json.ts'
import { loadConfig } from '../config-file.ts'
import { knownAdminKey, readNote } from '../data-dir.ts'
import type { GatewayFlags } from './options.ts'

const errorBody = z.object({ error: z.object({ message: z.string() }) })

/** Talks to a gateway with one key. Every failure is one line that a person can act on. */
export class GatewayClient {
  readonly url: string
  readonly key: string

  constructor(url: string, key: string) {
    if (!httpUrl.safeParse(url).success) throw new Fault('setup', '--url: write an address that starts with https://')
    if (!/^[!-~]+$/.test(key)) throw new Fault('setup', 'a key has only plain ASCII characters, and no spaces.')
    this.url = url.replace(/(\/v1)?\/*$/, '')
    this.key = key
  }

  async open(method: string, path: string, body?: unknown, more = {}): Promise<Response> {
    const headers = { ...more, authorization: `Bearer ${this.key}`, 'content-type': 'application/json' }
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) }).catch(() => {
      throw new Fault('setup', `no gateway answers at ${this.url}: start it with "hearthgate up", or give --url.`)
    })
    if (response.ok) return response
    const { data } = errorBody.safeParse(tryParse(await response.text()))
    throw new Fault(
      'setup',
      data?.error.message ?? `${this.url} answered HTTP ${response.status}. Is it a hearthgate gateway?`,
    )
  }

  async request<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
    const reply = tryParse(await (await this.open(method, path, body)).text())
    if (reply === undefined) throw new Fault('setup', `${this.url} is not a hearthgate gateway.`)
    return reply as T
  }

  async list<T>(path: string): Promise<T[]> {
    return (await this.request<{ data: T[] }>('GET', path)).data
  }
}

/** Only what locates the gateway is read, so that the secrets in the rest of the file need not be set. */
export function locateGateway({ config, url }: GatewayFlags): { url: string; dataDir: string } {
  const { dataDir, listen } = loadConfig(gatewayConfig.pick({ dataDir: true, listen: true }), config)
  return { dataDir, url: url ?? readNote(dataDir, 'gateway.url') ?? `http://127.0.0.1:${listen.port}` }
}

export function adminClient(flags: GatewayFlags): GatewayClient {
  const { url, dataDir } = locateGateway(flags)
  const key = knownAdminKey(dataDir)
  if (!key)
    throw new Fault(
      'setup',
      `there is no admin key in ${dataDir}: set HEARTHGATE_ADMIN_KEY, or run "hearthgate up" first.`,
    )
  return new GatewayClient(url, key)
}

/** Finds one of a list by its name or id. */
export function named<T extends { id: string; name: string }>(all: T[], name: string, what: string): T {
  const found = all.find((each) => each.id === name || each.name.toLowerCase() === name.toLowerCase())
  if (!found) throw new Fault('setup', `there is no ${what} named ${name}.`)
  return found
}
