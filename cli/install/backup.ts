import { createReadStream, createWriteStream, existsSync, renameSync, rmSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { createGunzip, createGzip } from 'node:zlib'
import type { Counts } from '../../shared/api/backup.ts'
import { BackupReader } from '../../shared/backup-reader.ts'
import { Fault } from '../../shared/faults.ts'
import { adminClient } from '../admin/client.ts'
import type { GatewayFlags } from '../admin/options.ts'
import { printable } from '../terminal.ts'

export const rowCount = (counts: Record<string, number>) => Object.values(counts).reduce((sum, count) => sum + count, 0)

/** The file gets its name only when it has been read back whole. */
export async function backup(given: string | undefined, flags: GatewayFlags): Promise<void> {
  const file = given ?? `hearthgate-${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}.jsonl.gz`
  if (existsSync(file)) throw new Fault('setup', `${file} exists already: give another name.`)
  const { body } = await adminClient(flags).open('GET', '/admin/api/backup')
  const partial = `${file}.partial`
  try {
    await pipeline(body ?? [], createGzip(), createWriteStream(partial, { mode: 0o600, flush: true }))
    const counts = await readBack(partial)
    renameSync(partial, file)
    console.log(
      printable(`Saved ${rowCount(counts)} rows in ${file}. It holds everybody's conversations, so keep it private.`),
    )
  } catch (error) {
    rmSync(partial, { force: true })
    throw new Fault('setup', `no backup was made: ${(error as Error).message}`)
  }
}

async function readBack(file: string): Promise<Counts> {
  const reader = new BackupReader()
  await pipeline(createReadStream(file), createGunzip().setEncoding('utf8'), async (texts: AsyncIterable<string>) => {
    for await (const text of texts) reader.feed(text)
  })
  return reader.finish()
}
