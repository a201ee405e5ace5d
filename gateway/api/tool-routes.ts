import { Hono } from 'hono'
import * as z from 'zod'
import type { ApprovalList, ApprovalView } from '../../shared/api/approvals.ts'
import { argumentsObject } from '../../shared/json.ts'
import type { Planner } from '../plan/planner.ts'
import { mayUseTools } from '../plan/rights.ts'
import type { Assistants } from '../policies/assistant/index.ts'
import type { Approval, Approvals } from '../state/approvals.ts'
import type { Authenticator } from './auth/authenticator.ts'
import type { AppEnv } from './http/env.ts'
import { readBodyAs } from './http/json.ts'

const answer = z.object({ decision: z.enum(['once', 'always', 'deny']) })

const viewOf = ({ id, assistant, server, tool, arguments: text, expiresAt, identity }: Approval): ApprovalView => ({
  id,
  tool,
  arguments: argumentsObject(text),
  argumentsText: text,
  server,
  assistant,
  endUser: identity.split('/')[1],
  expiresAt,
})

interface Parts {
  auth: Authenticator
  planner: Planner
  assistants: Assistants
  approvals: Approvals
}

export function toolRoutes({ auth: { anyone }, planner, assistants, approvals }: Parts): Hono<AppEnv> {
  return new Hono<AppEnv>()
    .get('/v1/tools', anyone, async (c) => {
      const { caller } = c.var
      const target = planner.target(caller, c.req.query('model') ?? '')
      const offered = await assistants.toolsOf({ ...target, mayUseTools: (server) => mayUseTools(caller.user, server) })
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
      return c.json({ data: inState('pending'), always: inState('always') } satisfies ApprovalList)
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
