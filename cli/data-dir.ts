// What one command leaves in dataDir for the others.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Fault } from '../shared/faults.ts'
import { newSecret } from '../shared/secrets.ts'
import { readTextFile } from './config-file.ts'

type Note = 'admin.key' | 'owner.key' | 'gateway.url'

export function readNote(dataDir: string, name: Note): string | undefined {
  const file = join(dataDir, name)
  return (existsSync(file) && readTextFile(file).trim()) || undefined
}

export function writeNote(dataDir: string, name: Note, text: string): string {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    writeFileSync(join(dataDir, name), `${text}\n`, { mode: 0o600, flush: true })
    return text
  } catch (error) {
    throw new Fault(
      'setup',
      `can't write to ${dataDir} (${(error as NodeJS.ErrnoException).code}). Change "dataDir" in the config.`,
    )
  }
}

export const knownAdminKey = (dataDir: string) => process.env.HEARTHGATE_ADMIN_KEY || readNote(dataDir, 'admin.key')

export const adminKeyOf = (dataDir: string) =>
  knownAdminKey(dataDir) ?? writeNote(dataDir, 'admin.key', newSecret('hga_'))
