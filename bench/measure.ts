import { readFileSync } from 'node:fs'
import { Pool } from 'undici'
import type { Target } from './targets.ts'

export interface Load {
  path?: string
  body: object
  clients: number
  requests: number
  /** Every reply must hold this, or the run is void. */
  expect: string
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

export const rounded = (value: number) => Number(value.toPrecision(3))

/** User and system time of all threads, from Linux's /proc, which counts in hundredths of a second. */
function cpuMs(pids: number[]): number {
  const fieldsOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return pids.map(fieldsOf).reduce((sum, fields) => sum + 10 * (Number(fields[11]) + Number(fields[12])), 0)
}

export async function measure(
  target: Target,
  { path = '/v1/chat/completions', body, clients, requests, expect }: Load,
) {
  const pool = new Pool(target.url, { connections: clients })
  const request = {
    path,
    method: 'POST',
    headers: { ...target.headers, 'content-type': 'application/json' },
    body: Buffer.from(JSON.stringify(body)),
  }
  const firsts: number[] = []
  let left = requests
  async function client() {
    while (left-- > 0) {
      const sent = performance.now()
      const response = await pool.request(request)
      const pieces = []
      for await (const piece of response.body) if (pieces.push(piece) === 1) firsts.push(performance.now() - sent)
      const reply = Buffer.concat(pieces)
      if (response.statusCode !== 200 || !reply.includes(expect))
        throw new Error(`${path}: ${response.statusCode} ${reply.subarray(0, 300)}`)
    }
  }
  const [began, cpuBefore] = [performance.now(), cpuMs(target.pids)]
  await Promise.all(Array.from({ length: clients }, client))
  const result = {
    cpuMs: (cpuMs(target.pids) - cpuBefore) / requests,
    perSecond: (1000 * requests) / (performance.now() - began),
    firstMs: median(firsts),
  }
  await pool.close()
  return result
}

/** Warms each target up, and then takes the medians of runs in which the targets take turns. */
export async function sideBySide(targets: Target[], load: Load, runs = 3) {
  const rounds = []
  for (let run = 0; run <= runs; run++) {
    rounds.push([])
    for (const target of targets) rounds[run].push(await measure(target, load))
  }
  const middle = (n, field) => median(rounds.slice(1).map((round) => round[n][field]))
  return targets.map((_, n) => ({
    cpuMs: middle(n, 'cpuMs'),
    perSecond: middle(n, 'perSecond'),
    firstMs: middle(n, 'firstMs'),
  }))
}

/** The median time of `work`, in milliseconds. */
export async function timed(runs: number, work: () => unknown): Promise<number> {
  const times = []
  for (let run = 0; run < runs; run++) {
    const began = performance.now()
    await work()
    times.push(performance.now() - began)
  }
  return rounded(median(times))
}
