import { createWriteStream, existsSync, renameSync, rmSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { end } from '../../shared/api/backup.ts'
import { Fault } from '../../shared/faults.ts'
import { tryParse } from '../../shared/json.ts'
import { adminClient } from '../admin/client.ts'
import type { GatewayFlags } from '../admin/options.ts'
import { printable } from '../terminal.ts'

export const rowCount = (counts: Record<string, number>) => Object.values(counts).reduce((sum, count) => sum + count, 0)

/** The file gets its name only when it is whole. */
export async function backup(given: string | undefined, flags: GatewayFlags): Promise<void> {
  const file = given ?? `hearthgate-${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}.jsonl.gz`
  if (existsSync(file)) throw new Fault('setup', `${file} exists already: give another name.`)
  const { body } = await adminClient(flags).open('GET', '/admin/api/backup')
  const partial = `${file}.partial`
  let last = ''
  async function* lines() {
    for await (const line of createInterface({ input: Readable.from(body ?? []) })) {
      last = line || last
      if (line) yield `${line}\n`
    }
  }
  try {
    await pipeline(lines, createGzip(), createWriteStream(partial, { mode: 0o600, flush: true }))
    const counts = end.safeParse(tryParse(last)).data?.end
    if (!counts) throw new Error(`the gateway broke off: ${last.startsWith('{"error"') ? last : 'no end came'}`)
    renameSync(partial, file)
    console.log(
      printable(`Saved ${rowCount(counts)} rows in ${file}. It holds everybody's conversations, so keep it private.`),
    )
  } catch (error) {
    rmSync(partial, { force: true })
    throw new Fault('setup', `no backup was made: ${(error as Error).message}`)
  }
}
