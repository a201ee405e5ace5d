// Keeps each open page current: its person, their list of conversations, and the conversation that it shows.
import type { Context } from 'hono'
import { onAbort } from '../../../shared/abort.ts'
import type { LiveLine } from '../../../shared/api/conversations.ts'
import type { Me } from '../../../shared/api/people.ts'
import { newId } from '../../../shared/chat.ts'
import type { Caller } from '../../state/people.ts'
import { holdOf } from '../http/draw.ts'
import type { AppEnv } from '../http/env.ts'
import { originOf } from '../http/origin.ts'
import type { Hold } from '../http/request-memory.ts'
import { openStream } from '../http/stream.ts'

/** Of one person. A line that has died in silence still counts, so the oldest makes way for a new one. */
const MAX_WINDOWS = 16

interface Window {
  conversationId?: string
  send(line: LiveLine): void
  close(): void
}

export class Windows {
  readonly #meOf: (caller: Caller, address: string) => Me
  /** By person, the oldest first. */
  readonly #open = new Map<string, Set<Window>>()
  readonly #listVersions = new Map<string, string>()

  constructor(meOf: (caller: Caller, address: string) => Me) {
    this.#meOf = meOf
  }

  /** `first` is what the page lacks of the conversation. */
  open(c: Context<AppEnv>, conversationId: string | undefined, first: LiveLine): Response {
    const { caller } = c.var
    const userId = caller.user.id
    const stop = new AbortController()
    const unwatch = c.env.intake.people.watch(caller, stop)
    let toldMe = ''
    let keepAlives = 0
    // Rights, models and hosts change in many places, so they are compared at every keep-alive and every line.
    const textOf = (line: LiveLine) => {
      const me = line.events ? undefined : this.#meOf(caller, originOf(c))
      const text = me ? JSON.stringify(me) : toldMe
      const news = text === toldMe ? line : { me, ...line }
      toldMe = text
      return `${JSON.stringify(news)}\n`
    }
    const stream = openStream(c, {
      contentType: 'application/x-ndjson',
      headers: { 'cache-control': 'no-store, no-transform' },
      keepAlive() {
        // A second one is sent only once the first line has left, and the stream may go on for hours.
        if (++keepAlives === 2) holdOf(c).release()
        return textOf({})
      },
      onClose: () => stop.abort(),
    })

    /** What the page has not taken yet comes out of its person's share of the memory. */
    let backlog: Hold | undefined
    function send(line: LiveLine): void {
      const text = textOf(line)
      const drained = stream.write(text)
      if (!drained) return
      if (!backlog) {
        backlog = c.env.intake.memory.hold(userId)
        void drained.then(backlog.release).then(() => (backlog = undefined))
      }
      try {
        backlog.growTo(backlog.bytes + text.length)
      } catch {
        stop.abort()
      }
    }

    const own = this.#open.get(userId) ?? new Set()
    const window = { conversationId, send, close: () => stop.abort() }
    this.#open.set(userId, own.add(window))
    onAbort(stop.signal, () => {
      own.delete(window)
      unwatch()
      if (backlog) stream.destroy()
      else stream.end()
      backlog?.release()
    })
    if (own.size > MAX_WINDOWS) own.values().next().value?.close()
    send({ listVersion: this.#listVersions.get(userId) ?? this.#newListVersion(userId), ...first })
    return stream.response
  }

  /** For the pages that show this conversation. */
  tell(userId: string, conversationId: string, line: LiveLine): void {
    for (const window of this.#open.get(userId) ?? []) if (window.conversationId === conversationId) window.send(line)
  }

  /** Like `tell`, for a change that the list of conversations shows too. */
  tellChange(userId: string, conversationId: string, line: LiveLine): void {
    const listVersion = this.#newListVersion(userId)
    for (const window of this.#open.get(userId) ?? [])
      window.send({ listVersion, ...(window.conversationId === conversationId && line) })
  }

  /** Spares a person's pages the wait for the next keep-alive. */
  refresh(userId: string): void {
    for (const window of this.#open.get(userId) ?? []) window.send({})
  }

  /** Each page connects again, and reads its list anew. */
  closeAll(): void {
    this.#listVersions.clear()
    for (const own of this.#open.values()) for (const window of own) window.close()
  }

  #newListVersion(userId: string): string {
    const version = newId('')
    this.#listVersions.set(userId, version)
    return version
  }
}
