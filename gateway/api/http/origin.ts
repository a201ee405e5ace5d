import type { Context } from 'hono'
import type { AppEnv } from './env.ts'

/** Where people reach this gateway, for links. */
export function originOf(c: Context<AppEnv>): string {
  const { publicUrl } = c.env.intake.settings.config
  if (publicUrl) return publicUrl.replace(/\/+$/, '')
  const { url } = c.req
  const origin = url.slice(0, url.indexOf('/', 'https://'.length))
  return isEncrypted(c) ? origin.replace(/^http:/, 'https:') : origin
}

export const isEncrypted = (c: Context) =>
  c.req.url.startsWith('https:') || c.req.header('x-forwarded-proto') === 'https'

export const clientAddress = (c: Context<AppEnv>) => c.env.connection.address
