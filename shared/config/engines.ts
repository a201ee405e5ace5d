import { z } from 'zod'
import { abilities } from '../inventory.ts'
import { count, httpUrl } from './values.ts'

const engine = z.strictObject({ url: httpUrl, apiKey: z.string().optional(), slots: count.optional() })

/** Keys of `daemon:`. */
export const engineKeys = {
  engines: z.array(engine).optional().describe('Default: look on the usual loopback ports.'),
  models: z.record(z.string(), z.strictObject(abilities.shape).partial()).default({}),
}
