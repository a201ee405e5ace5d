import { Hono } from 'hono'
import * as z from 'zod'
import type { ApprovalList, ApprovalView } from '../../shared/api/approvals.ts'
import { fieldsOf, targetOf } from '../../shared/call-view.ts'
import { argumentsObject } from '../../shared/json.ts'
import type { Planner } from '../plan/planner.ts'
import { mayUseTools } from '../plan/rights.ts'
import type { Assistants } from '../policies/assistant/index.ts'
import type { Approval, Approvals } from '../state/approvals.ts'
import type { ToolRuns } from '../state/tool-runs.ts'
import { endUserOf } from '../state/usage/shares.ts'
import type { ToolServers } from '../upstreams/tool-servers.ts'
import type { Authenticator } from './auth/authenticator.ts'
import { drawToRead } from './http/draw.ts'
import type { AppEnv } from './http/env.ts'
import { readBodyAs } from './http/json.ts'
import { originOf } from './http/origin.ts'
import type { AnswerWriter } from './web/answer-writer.ts'

/** A view holds the arguments in three forms. */
const SHOWN_SIZE = 3

const answer = z.object({ decision: z.enum(['once', 'always', 'deny']) })

interface Parts {
  auth: Authenticator
  planner: Planner
  assistants: Assistants
  approvals: Approvals
  runs: ToolRuns
  servers: Pick<ToolServers, 'find'>
  writer: Pick<AnswerWriter, 'resume'>
}

export function toolRoutes(parts: Parts): Hono<AppEnv> {
  const { planner, assistants, approvals, runs, servers, writer } = parts
  const { anyone } = parts.auth

  const infoOf = ({ server, tool }: Approval) => servers.find(server)?.tools.find(({ name }) => name === tool)

  function viewOf(approval: Approval): ApprovalView {
    const { id, assistant, server, tool, arguments: text, expiresAt } = approval
    return {
      id,
      tool,
      title: infoOf(approval)?.title,
      target: targetOf(text),
      fields: fieldsOf(text),
      arguments: argumentsObject(text),
      argumentsText: text,
      server,
      assistant,
      endUser: endUserOf(approval.identity),
      conversationId: approval.conversationId ?? undefined,
      expiresAt,
    }
  }

  return new Hono<AppEnv>()
    .get('/v1/tools', anyone, async (c) => {
      const { caller } = c.var
      const target = planner.target(caller, c.req.query('model') ?? '')
      const offered = await assistants.toolsOf({
        ...target,
        config: planner.names.config,
        mayUseTools: (server) => mayUseTools(caller.user, server),
      })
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
      drawToRead(c, SHOWN_SIZE * all.reduce((sum, each) => sum + each.arguments.length, 0))
      const inState = (state: Approval['state']) => all.filter((each) => each.state === state).map(viewOf)
      return c.json({
        data: inState('pending'),
        unused: inState('once'),
        always: inState('always'),
      } satisfies ApprovalList)
    })
    .post('/v1/approvals/:id', anyone, async (c) => {
      const id = c.req.param('id') ?? ''
      const { decision } = await readBodyAs(c, answer)
      const { caller } = c.var
      const asked = approvals.decide(caller, id, decision)
      if (asked && decision === 'deny') {
        const text = infoOf(asked)?.readOnly ? null : asked.arguments
        runs.refuse({ ...caller, identity: asked.identity }, { ...asked, arguments: text })
      }
      if (asked?.conversationId) await writer.resume(caller, originOf(c), asked.conversationId, id)
      return c.json({ id, decision })
    })
    .delete('/v1/approvals/:id', anyone, (c) => {
      approvals.withdraw(c.var.caller, c.req.param('id') ?? '')
      return c.json({})
    })
}
