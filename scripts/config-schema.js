// Writes config.schema.json, which editors use to complete and check hearthgate.yaml.
import { writeFileSync } from 'node:fs'
import * as z from 'zod'
import { wholeConfig } from '../shared/config/schema.ts'

const VARIABLE = { type: 'string', pattern: '\\$\\{\\w+\\}' }

/** An editor sees `${NAME}` before it is expanded, so that must pass wherever text has a fixed form. */
function allowVariables({ jsonSchema }) {
  const { type, pattern, format, enum: choices } = jsonSchema
  if (type !== 'string' || !(pattern || format || choices)) return
  jsonSchema.anyOf = [{ pattern, format, enum: choices }, VARIABLE]
  for (const key of ['pattern', 'format', 'enum']) delete jsonSchema[key]
}

export function configSchemaText() {
  const schema = z.toJSONSchema(wholeConfig, { io: 'input', target: 'draft-07', override: allowVariables })
  return `${JSON.stringify({ title: 'hearthgate.yaml', ...schema }, null, 2)}\n`
}

if (process.argv[1] === import.meta.filename)
  writeFileSync(new URL('../config.schema.json', import.meta.url), configSchemaText())
