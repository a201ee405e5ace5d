import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import type * as z from 'zod'
import { expandHome } from '../daemon/environment.ts'
import { parseConfig } from '../shared/config/parse.ts'
import { Fault } from '../shared/faults.ts'

const FILE_NAME = 'hearthgate.yaml'

export const findConfigFile = (given?: string) =>
  given ?? [FILE_NAME, join(homedir(), '.hearthgate', FILE_NAME)].find(existsSync)

export function readTextFile(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, '\n')
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    const causes: Record<string, string> = {
      ENOENT: 'there is no such file',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'save it as UTF-8',
    }
    throw new Fault('setup', `${file}: ${causes[code ?? ''] ?? message}`)
  }
}

/** Loads one half's config, or both. `dataDir` comes back absolute; a relative one starts at the file's folder. */
export function loadConfig<Schema extends z.ZodObject<{ dataDir: z.ZodDefault<z.ZodString> }>>(
  schema: Schema,
  given?: string,
): z.output<Schema> {
  const file = findConfigFile(given)
  const config = parseConfig(schema, file ? readTextFile(file) : '', file ?? FILE_NAME, process.env)
  const dataDir = expandHome(config.dataDir)
  return { ...config, dataDir: resolve(dirname(file ?? FILE_NAME), dataDir) }
}
