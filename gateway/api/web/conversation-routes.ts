import { type Context, Hono } from 'hono'
import { decodeBase64 } from 'hono/utils/encode'
import * as z from 'zod'
import { onAbort } from '../../../shared/abort.ts'
import type { AnswerEvent, LiveLine } from '../../../shared/conversation.ts'
import { Fault } from '../../../shared/faults.ts'
import type { AppEnv, Services } from '../../services.ts'
import { Archive } from '../../state/conversations.ts'
import { check, readBodyAs } from '../http/json.ts'
import { originOf } from '../http/origin.ts'
import { openStream } from '../http/stream.ts'
import { move, Talk } from './answer-writer.ts'
import { markdownOf } from './history.ts'
import type { LiveAnswer } from './live-answer.ts'

const MAX_WATCHERS = 16

const listQuery = z.object({ q: z.string().max(200).optional(), offset: z.coerce.number().int().min(0).optional() })
const changes = z.strictObject({ title: z.string().trim().min(1).max(200), homeOnly: z.boolean() }).partial()

export function conversationRoutes(services: Services): Hono<AppEnv> {
  const { access, config, db } = services
  const archive = new Archive(db)
  const talk = new Talk(archive, services)
  const own = (c: Context<AppEnv>) => archive.get(c.var.caller.user.id, c.req.param('id'))

  function watch(c: Context<AppEnv>, live: LiveAnswer): Response {
    if (live.watchers.size >= MAX_WATCHERS)
      throw new Fault('rate_limited', 'This answer is open in too many windows.', { retryAfter: 5 })
    const stop = new AbortController()
    const unwatch = access.watch(c.var.caller, stop)
    const stream = openStream(c, {
      contentType: 'application/x-ndjson',
      keepAlive: () => '{}\n',
      onClose: () => stop.abort(),
    })
    const send = (line: LiveLine) => stream.write(`${JSON.stringify(line)}\n`)
    const watcher = (events: AnswerEvent[]) => {
      send({ events })
      if (live.answer.end) stop.abort()
    }
    live.watchers.add(watcher)
    send({ position: live.position, answer: live.answer })
    onAbort(stop.signal, () => {
      live.watchers.delete(watcher)
      unwatch()
      stream.end()
    })
    if (live.answer.end) stop.abort()
    return stream.response
  }

  const app = new Hono<AppEnv>()
    .use(access.doors.member)
    .get('/', (c) => {
      const { q, offset } = check(listQuery, c.req.query())
      return c.json(archive.list(c.var.caller.user.id, q, offset))
    })
    .post('/', async (c) => c.json(talk.make(c.var.caller, originOf(c, config), await readBodyAs(c, move))))
    .get('/:id', (c) => {
      const conversation = own(c)
      return c.json({ conversation, entries: talk.entries(conversation.id) })
    })
    .post('/:id', async (c) => c.json(talk.make(c.var.caller, originOf(c, config), await readBodyAs(c, move), own(c))))
    .patch('/:id', async (c) => {
      const fields = await readBodyAs(c, changes)
      archive.update(own(c).id, fields)
      return c.json(own(c))
    })
    .delete('/:id', (c) => {
      const { id } = own(c)
      archive.remove(id)
      talk.live.get(id)?.stop.abort()
      return c.json({})
    })
    .get('/:id/live', (c) => {
      const live = talk.live.get(own(c).id)
      return live ? watch(c, live) : c.body(null, 204)
    })
    .post('/:id/stop', (c) => {
      talk.live.get(own(c).id)?.stop.abort()
      return c.json({})
    })
    .get('/:id/photos/:photo', (c) => {
      const [, type, data] = archive.photo(own(c).id, c.req.param('photo'))?.match(/^data:(.+?);base64,(.*)$/) ?? []
      if (!type || !data) throw new Fault('not_found')
      const headers = {
        'content-type': type,
        'x-content-type-options': 'nosniff',
        'cache-control': 'private, max-age=86400',
      }
      return c.body(decodeBase64(data), 200, headers)
    })
    .get('/:id/export', (c) => {
      const { id, title } = own(c)
      const headers = { 'content-disposition': `attachment; filename="${id}.md"`, 'x-content-type-options': 'nosniff' }
      const stream = openStream(c, { contentType: 'text/markdown; charset=utf-8', headers, keepAlive: () => '' })
      const send = async () => {
        for (const piece of markdownOf(title, talk.entries(id), (photo) => archive.photo(id, photo)))
          await stream.write(piece)
      }
      send().then(stream.end, stream.destroy)
      return stream.response
    })
  return new Hono<AppEnv>().route('/app/api/conversations', app)
}
