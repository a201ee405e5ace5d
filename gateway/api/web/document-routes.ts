import { Hono } from 'hono'
import * as z from 'zod'
import type { Attachment } from '../../../shared/attachments.ts'
import type { Attachments } from '../../policies/attachments.ts'
import type { Authenticator } from '../auth/authenticator.ts'
import { readBody } from '../http/body.ts'
import { drawToRead } from '../http/draw.ts'
import type { AppEnv } from '../http/env.ts'
import { check } from '../http/json.ts'
import { whileConnected } from '../http/while-connected.ts'
import { fileName } from './submission.ts'

/** The page gets a file's text, and sends that with its message. So nothing is stored of a file that is never sent. */
export const documentRoutes = (auth: Authenticator, attachments: Attachments) =>
  new Hono<AppEnv>().post('/app/api/documents', auth.member, async (c) => {
    const { name } = check(z.object({ name: fileName }), c.req.query())
    const file = await readBody(c)
    const { document, bytes } = await whileConnected(c, (signal) =>
      attachments.read(c.var.caller.user.id, name, () => file, signal),
    )
    drawToRead(c, bytes)
    return c.json({ name, ...document } satisfies Attachment)
  })
