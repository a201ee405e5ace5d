import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import type * as z from 'zod'
import { expandHome } from '../daemon/environment.ts'
import type { ConfigValues } from '../shared/config/entries.ts'
import { readConfig } from '../shared/config/parse.ts'
import { Fault } from '../shared/faults.ts'

const FILE_NAME = 'hearthgate.yaml'

export const configPlaces = () => [FILE_NAME, join(homedir(), '.hearthgate', FILE_NAME)]

export const findConfigFile = (given?: string) => given ?? configPlaces().find(existsSync)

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

export type ConfigSchema = z.ZodObject<{ dataDir: z.ZodDefault<z.ZodString> }>

export interface LoadedConfig<Schema extends ConfigSchema> {
  file?: string
  values: ConfigValues
  config: z.output<Schema>
}

/** Reads one half's config, or both. `dataDir` comes back absolute; a relative one starts at the file's folder. */
export function readConfigFile<Schema extends ConfigSchema>(schema: Schema, given?: string): LoadedConfig<Schema> {
  const file = findConfigFile(given)
  const { values, config } = readConfig(schema, file ? readTextFile(file) : '', file ?? FILE_NAME, process.env)
  const dataDir = resolve(dirname(file ?? FILE_NAME), expandHome(config.dataDir))
  return { file, values, config: { ...config, dataDir } }
}

export const loadConfig = <Schema extends ConfigSchema>(schema: Schema, given?: string) =>
  readConfigFile(schema, given).config
