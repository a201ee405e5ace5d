import { Hono } from 'hono'
import * as z from 'zod'
import { argumentsObject } from '../../shared/json.ts'
import type { AppEnv, Services } from '../services.ts'
import type { Approval } from '../state/approvals.ts'
import { readBodyAs } from './http/json.ts'

const answer = z.object({ decision: z.enum(['once', 'always', 'deny']) })

/** `argumentsText` is for clients whose JSON parser would round a long number. */
const viewOf = ({ id, assistant, server, tool, arguments: text, expiresAt, identity }: Approval) => ({
  id,
  tool,
  arguments: argumentsObject(text),
  argumentsText: text,
  server,
  assistant,
  endUser: identity.split('/')[1],
  expiresAt,
})

export type ApprovalList = Record<'data' | 'always', ReturnType<typeof viewOf>[]>

export function assistantRoutes({ access, assistants, inference }: Services): Hono<AppEnv> {
  const { approvals } = assistants
  const { anyone } = access.doors
  return new Hono<AppEnv>()
    .get('/v1/tools', anyone, async (c) => {
      const { name, assistant } = inference.model(c.var.caller, c.req.query('model') ?? '')
      const offered = assistant ? await assistants.toolsOf(name, c.var.caller) : []
      const data = offered.map(({ name, server, info, rule }) => ({
        name,
        server: server.name,
        description: info.description,
        approval: rule === 'ask',
      }))
      return c.json({ data })
    })
    .get('/v1/approvals', anyone, (c) => {
      const all = approvals.visibleTo(c.var.caller)
      const inState = (state: Approval['state']) => all.filter((each) => each.state === state).map(viewOf)
      return c.json({ data: inState('pending'), always: inState('always') })
    })
    .post('/v1/approvals/:id', anyone, async (c) => {
      const id = c.req.param('id') ?? ''
      const { decision } = await readBodyAs(c, answer)
      approvals.decide(c.var.caller, id, decision)
      return c.json({ id, decision })
    })
    .delete('/v1/approvals/:id', anyone, (c) => {
      approvals.withdraw(c.var.caller, c.req.param('id') ?? '')
      return c.json({})
    })
}
