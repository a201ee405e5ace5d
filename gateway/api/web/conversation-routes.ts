import { type Context, Hono } from 'hono'
import { decodeBase64 } from 'hono/utils/encode'
import * as z from 'zod'
import type { ConversationInfo, LiveLine } from '../../../shared/api/conversations.ts'
import { Fault } from '../../../shared/faults.ts'
import { SEARCHED_BYTES_A_STEP } from '../../../shared/work.ts'
import type { Answering } from '../../answer.ts'
import type { Conversations } from '../../state/conversations.ts'
import type { Authenticator } from '../auth/authenticator.ts'
import { drawToRead, drawWork, holdOf } from '../http/draw.ts'
import type { AppEnv } from '../http/env.ts'
import { check, readBodyAs } from '../http/json.ts'
import { originOf } from '../http/origin.ts'
import { startPreparing } from '../preparing.ts'
import { asksModel } from '../refusals.ts'
import type { AnswerWriter } from './answer-writer.ts'
import type { ConversationViews } from './conversation-views.ts'
import { sizeOf } from './history.ts'
import { change, checkBase, draft, submission } from './submission.ts'
import type { Windows } from './windows.ts'

const listQuery = z.object({ q: z.string().max(200).optional(), offset: z.coerce.number().int().min(0).optional() })
const settings = change
  .extend({ title: z.string().trim().min(1).max(200).optional(), homeOnly: z.boolean().optional() })
  .strict()
const versionChoice = change.extend({ position: z.int().nonnegative(), index: z.int().nonnegative() })

interface Parts {
  auth: Authenticator
  conversations: Conversations
  views: ConversationViews
  windows: Windows
  writer: AnswerWriter
  answer: Answering
}

export function conversationRoutes(parts: Parts): Hono<AppEnv> {
  const { auth, conversations, views, windows, writer, answer } = parts
  const userOf = (c: Context<AppEnv>) => c.var.caller.user.id
  const own = (c: Context<AppEnv>) => conversations.get(userOf(c), c.req.param('id'))

  /** Comes before a conversation's entries are read. */
  function opened(c: Context<AppEnv>, conversation = own(c)): ConversationInfo {
    drawToRead(c, conversations.textBytes(conversation.id))
    return conversation
  }

  /** The conversation that a question is for, unless it starts one. */
  function continued(c: Context<AppEnv>, newId?: string): ConversationInfo | undefined {
    const conversation = c.req.param('id') === undefined ? conversations.find(userOf(c), newId) : own(c)
    if (conversation) drawToRead(c, conversations.promptBytes(conversation.id))
    return conversation
  }

  async function submit(c: Context<AppEnv>): Promise<Response> {
    const asked = await readBodyAs(c, submission)
    asksModel(c, 'web', 'chat', asked.model)
    return c.json(await writer.submit(c.var.caller, originOf(c), asked, continued(c, asked.conversationId)))
  }

  async function prepare(c: Context<AppEnv>): Promise<Response> {
    const typed = await readBodyAs(c, draft)
    const { plan, chat } = writer.drafted(c.var.caller, originOf(c), typed, continued(c)?.id)
    holdOf(c).growTo(sizeOf(chat.messages))
    return startPreparing(c, answer, plan, chat)
  }

  /** A page that has this version lacks at most the rest of the last answer. */
  function lacking(c: Context<AppEnv>, id: string, version?: string): LiveLine {
    const conversation = conversations.find(userOf(c), id)
    if (!conversation) return { update: null }
    return { update: views.update(userOf(c), opened(c, conversation).id, version === conversation.version ? -1 : 0) }
  }

  function live(c: Context<AppEnv>): Response {
    const { conversation: id, version } = c.req.query()
    return windows.open(c, id, id ? lacking(c, id, version) : {})
  }

  const app = new Hono<AppEnv>()
    .use(auth.member)
    .get('/', (c) => {
      const { q, offset } = check(listQuery, c.req.query())
      if (q) drawWork(c, conversations.searchedBytes(userOf(c)) / SEARCHED_BYTES_A_STEP)
      return c.json(conversations.list(userOf(c), q, offset))
    })
    .post('/', submit)
    .post('/prepare', prepare)
    .post('/:id/prepare', prepare)
    .get('/:id', (c) => c.json(views.update(userOf(c), opened(c).id, 0)))
    .post('/:id', submit)
    .post('/:id/version', async (c) => {
      const asked = await readBodyAs(c, versionChoice)
      return c.json(writer.showVersion(userOf(c), opened(c), asked))
    })
    .patch('/:id', async (c) => {
      const { id: change, base, ...fields } = await readBodyAs(c, settings)
      const { id, settingsVersion } = own(c)
      if (change === settingsVersion) return c.json(own(c))
      checkBase({ base }, settingsVersion)
      conversations.update(id, { ...fields, settingsVersion: change, ...(fields.title && { needsTitle: false }) })
      views.settingsChanged(userOf(c), id)
      return c.json(own(c))
    })
    .delete('/:id', (c) => {
      const { id, version } = own(c)
      checkBase(c.req.query(), version)
      writer.remove(userOf(c), id)
      return c.json({})
    })
    .post('/:id/stop', (c) => {
      const { id, version } = own(c)
      checkBase(c.req.query(), version)
      views.live.get(id)?.stop.abort()
      return c.json({})
    })
    // Like all of this API it is not cached, since somebody else may sign in on the same browser.
    .get('/:id/photos/:photo', (c) => {
      const url = conversations.photo(own(c).id, c.req.param('photo'))
      drawToRead(c, url?.length ?? 0)
      const [, type, data] = url?.match(/^data:(.+?);base64,(.*)$/) ?? []
      if (!type || !data) throw new Fault('not_found')
      return c.body(decodeBase64(data), 200, { 'content-type': type, 'x-content-type-options': 'nosniff' })
    })
  return new Hono<AppEnv>().get('/app/api/live', auth.member, live).route('/app/api/conversations', app)
}
