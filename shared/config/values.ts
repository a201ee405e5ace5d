import * as z from 'zod'

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const DURATION = /^(\d+(?:\.\d+)?) ?([mM][sS]|[smhdSMHD])$/
const DURATION_HINT = 'write a number with a unit, such as 500ms, 10s, 5m, 2h or 7d'

/** Written with a unit; read as milliseconds. */
export const duration = z
  .string(DURATION_HINT)
  .regex(DURATION, DURATION_HINT)
  .transform((text) => {
    const [, amount, unit = ''] = DURATION.exec(text) ?? []
    return Number(amount) * UNIT_MS[unit.toLowerCase() as keyof typeof UNIT_MS]
  })

export const httpUrl = z.url({ protocol: /^https?$/, error: 'write an address that starts with http:// or https://' })

export const count = z.int('write a whole number').positive('write a number above 0')

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}
