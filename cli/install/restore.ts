import { createReadStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { createGunzip } from 'node:zlib'
import { type Counts, PIECE_CHARACTERS } from '../../shared/api/backup.ts'
import { newId } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import { adminClient } from '../admin/client.ts'
import type { GatewayFlags } from '../admin/options.ts'
import { confirm } from '../terminal.ts'
import { rowCount } from './backup.ts'

export async function restore(file: string, flags: GatewayFlags & { skip?: string[]; yes?: boolean }): Promise<void> {
  const admin = adminClient(flags)
  if (!flags.yes && !process.stdin.isTTY)
    throw new Fault('setup', `this replaces all data at ${admin.url}: add --yes to go ahead.`)
  if (!flags.yes && !(await confirm(`Replace all data at ${admin.url}?`, false))) return

  const path = `/admin/api/restore/${newId('')}`
  async function upload(texts: AsyncIterable<string>) {
    let position = 0
    let piece = ''
    const send = () => admin.request('PUT', path, { position: position++, text: piece })
    for await (const text of texts) {
      if (piece.length + text.length > PIECE_CHARACTERS) {
        await send()
        piece = ''
      }
      piece += text
    }
    await send()
  }
  await pipeline(createReadStream(file), createGunzip().setEncoding('utf8'), upload).catch((error) => {
    if (error instanceof Fault) throw new Fault(error.code, `${error.message} Nothing was changed.`)
    const cause =
      error.code === 'ENOENT'
        ? 'there is no such file'
        : `it is not a whole backup as "hearthgate backup" writes it (${error.message})`
    throw new Fault('setup', `${file}: ${cause}. Nothing was changed.`)
  })
  const { rows } = await admin.request<{ rows: Counts }>('POST', path, { skip: flags.skip })
  console.log(`Restored ${rowCount(rows)} rows at ${admin.url}.`)
  if (rows.settings) console.log('Any provider from the dashboard is off until an owner turns it on there.')
}
