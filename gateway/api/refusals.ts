import type { Context } from 'hono'
import type { MeterPlan } from '../policies/meter/index.ts'
import type { AppEnv } from './http/env.ts'

/** From here on the request is one for a model, so it is logged even if it is refused. */
export function asksModel(c: Context<AppEnv>, api: string, kind: MeterPlan['kind'], model = ''): void {
  c.set('asked', { caller: c.var.caller, api, kind, name: model.slice(0, 100) })
}

/** For each error that ends a request. */
export function noteRefusal(c: Context<AppEnv>, error: unknown): void {
  const asked = c.get('asked')
  if (asked && c.req.header('x-hearthgate-prepare') !== '1') c.env.intake.meter.refused(asked, error)
}
