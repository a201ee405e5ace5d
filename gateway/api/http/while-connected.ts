import type { Context } from 'hono'
import { Fault } from '../../../shared/faults.ts'
import type { AppEnv } from './env.ts'

const CALLER_LEFT = new Fault('cancelled')

/** Runs `work` with a signal that aborts if the caller leaves before it is done. */
export async function whileConnected<T>(c: Context<AppEnv>, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController()
  let done = false
  c.env.connection.onClose(() => done || stop.abort(CALLER_LEFT))
  try {
    return await work(stop.signal)
  } finally {
    done = true
  }
}
