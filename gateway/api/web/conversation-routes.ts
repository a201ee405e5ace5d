import { type Context, Hono } from 'hono'
import { decodeBase64 } from 'hono/utils/encode'
import * as z from 'zod'
import { onAbort } from '../../../shared/abort.ts'
import type { AnswerEvent, ConversationInfo, LiveLine } from '../../../shared/api/conversations.ts'
import { Fault } from '../../../shared/faults.ts'
import { SEARCHED_BYTES_A_STEP } from '../../../shared/work.ts'
import type { Answering } from '../../answer.ts'
import type { Conversations } from '../../state/conversations.ts'
import type { People } from '../../state/people.ts'
import type { Authenticator } from '../auth/authenticator.ts'
import { drawToRead, drawWork, holdOf } from '../http/draw.ts'
import type { AppEnv } from '../http/env.ts'
import { check, readBodyAs } from '../http/json.ts'
import { originOf } from '../http/origin.ts'
import { openStream } from '../http/stream.ts'
import { startPreparing } from '../preparing.ts'
import type { AnswerWriter } from './answer-writer.ts'
import { markdownOf, sizeOf } from './history.ts'
import type { LiveAnswer } from './live-answer.ts'
import { draft, submission } from './submission.ts'

const MAX_WATCHERS = 16

const listQuery = z.object({ q: z.string().max(200).optional(), offset: z.coerce.number().int().min(0).optional() })
const changes = z.strictObject({ title: z.string().trim().min(1).max(200), homeOnly: z.boolean() }).partial()

interface Parts {
  auth: Authenticator
  people: Pick<People, 'watch'>
  conversations: Conversations
  writer: AnswerWriter
  answer: Answering
  publicUrl?: string
}

export function conversationRoutes({ auth, people, conversations, writer, answer, publicUrl }: Parts): Hono<AppEnv> {
  const own = (c: Context<AppEnv>) => conversations.get(c.var.caller.user.id, c.req.param('id'))

  /** The caller's conversation, whose entries are about to be read. */
  function opened(c: Context<AppEnv>): ConversationInfo {
    const conversation = own(c)
    drawToRead(c, conversations.textBytes(conversation.id))
    return conversation
  }

  /** The conversation that a question is for, unless it starts one. */
  function continued(c: Context<AppEnv>): ConversationInfo | undefined {
    const conversation = c.req.param('id') === undefined ? undefined : own(c)
    if (conversation) drawToRead(c, conversations.promptBytes(conversation.id))
    return conversation
  }

  function photoOf(c: Context<AppEnv>, id: string, photo?: string): string | undefined {
    const url = conversations.photo(id, photo)
    drawToRead(c, url?.length ?? 0)
    return url
  }

  async function submit(c: Context<AppEnv>): Promise<Response> {
    const asked = await readBodyAs(c, submission)
    return c.json(await writer.submit(c.var.caller, originOf(c, publicUrl), asked, continued(c)))
  }

  async function prepare(c: Context<AppEnv>): Promise<Response> {
    const typed = await readBodyAs(c, draft)
    const { plan, chat } = writer.drafted(c.var.caller, originOf(c, publicUrl), typed, continued(c)?.id)
    holdOf(c).growTo(sizeOf(chat.messages))
    return startPreparing(c, answer, plan, chat)
  }

  function watch(c: Context<AppEnv>, live: LiveAnswer): Response {
    if (live.watchers.size >= MAX_WATCHERS)
      throw new Fault('rate_limited', 'This answer is open in too many windows.', { retryAfter: 5 })
    const stop = new AbortController()
    const unwatch = people.watch(c.var.caller, stop)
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
    .use(auth.member)
    .get('/', (c) => {
      const { q, offset } = check(listQuery, c.req.query())
      const userId = c.var.caller.user.id
      if (q) drawWork(c, conversations.searchedBytes(userId) / SEARCHED_BYTES_A_STEP)
      return c.json(conversations.list(userId, q, offset))
    })
    .post('/', submit)
    .post('/prepare', prepare)
    .post('/:id/prepare', prepare)
    .get('/:id', (c) => {
      const conversation = opened(c)
      return c.json({ conversation, entries: writer.entries(conversation.id) })
    })
    .post('/:id', submit)
    .patch('/:id', async (c) => {
      const fields = await readBodyAs(c, changes)
      conversations.update(own(c).id, fields)
      return c.json(own(c))
    })
    .delete('/:id', (c) => {
      writer.remove(own(c).id)
      return c.json({})
    })
    .get('/:id/live', (c) => {
      const live = writer.live.get(own(c).id)
      return live ? watch(c, live) : c.body(null, 204)
    })
    .post('/:id/stop', (c) => {
      writer.live.get(own(c).id)?.stop.abort()
      return c.json({})
    })
    .get('/:id/photos/:photo', (c) => {
      const [, type, data] = photoOf(c, own(c).id, c.req.param('photo'))?.match(/^data:(.+?);base64,(.*)$/) ?? []
      if (!type || !data) throw new Fault('not_found')
      const headers = {
        'content-type': type,
        'x-content-type-options': 'nosniff',
        'cache-control': 'private, max-age=86400',
      }
      return c.body(decodeBase64(data), 200, headers)
    })
    .get('/:id/export', (c) => {
      const { id, title } = opened(c)
      const headers = { 'content-disposition': `attachment; filename="${id}.md"`, 'x-content-type-options': 'nosniff' }
      const stream = openStream(c, { contentType: 'text/markdown; charset=utf-8', headers, keepAlive: () => '' })
      const send = async () => {
        for (const piece of markdownOf(title, writer.entries(id), (photo) => conversations.photo(id, photo)))
          await stream.write(piece)
      }
      send().then(stream.end, stream.destroy)
      return stream.response
    })
  return new Hono<AppEnv>().route('/app/api/conversations', app)
}
