import type { Context } from 'hono'
import { MAX_BLOCKED_SECONDS } from './connection.ts'
import type { AppEnv } from './env.ts'

const KEEP_ALIVE_MS = 1000

export interface StreamOptions {
  contentType: string
  headers?: Record<string, string>
  keepAlive(): string
  /** The caller left before the end. */
  onClose?(): void
}

export interface Stream {
  response: Response
  /** Returns a promise while the caller's buffer is full. */
  write(text: string): Promise<void> | undefined
  end(): void
  /** Cuts it off, so that it can't pass for a finished one. */
  destroy(): void
}

/** Keep-alives also matter to us: workerd notices a departed caller only at a write. */
export function openStream(c: Context<AppEnv>, { contentType, headers, keepAlive, onClose }: StreamOptions): Stream {
  const { connection } = c.env
  const sink = connection.stream({
    'content-type': contentType,
    'cache-control': 'no-cache, no-transform',
    'x-accel-buffering': 'no',
    ...headers,
  })
  let open = true
  let wroteAt = 0
  let blocked: Promise<void> | undefined
  let blockedSeconds = 0
  let timer = setTimeout(tick, KEEP_ALIVE_MS)

  function write(text: string) {
    if (!open || !text) return undefined
    wroteAt = performance.now()
    blocked = sink.write(text)?.then(() => {
      blocked = undefined
      blockedSeconds = 0
    })
    return blocked
  }

  function tick() {
    const silence = performance.now() - wroteAt
    const due = blocked || silence > KEEP_ALIVE_MS * 0.9
    timer = setTimeout(tick, due ? KEEP_ALIVE_MS : KEEP_ALIVE_MS - silence)
    if (!blocked && due) write(keepAlive())
    else if (blocked && ++blockedSeconds > MAX_BLOCKED_SECONDS) sink.destroy()
  }

  function close(then?: () => void) {
    if (!open) return
    open = false
    clearTimeout(timer)
    then?.()
  }

  connection.onClose(() => close(onClose))
  return { response: sink.response, write, end: () => close(() => sink.end()), destroy: () => close(sink.destroy) }
}
