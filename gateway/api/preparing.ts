import type { Context } from 'hono'
import type { Chat } from '../../shared/chat.ts'
import { estimatePrompt } from '../../shared/tokens.ts'
import type { Answering } from '../answer.ts'
import type { Plan } from '../plan/plan.ts'
import { holdOf } from './http/draw.ts'
import type { AppEnv } from './http/env.ts'
import { jsonResponse } from './http/errors.ts'

const BYTES_A_TOKEN = 4

/** Answers at once. The prompt outlives its request, and so holds its own part of the memory until it has been read. */
export function startPreparing(c: Context<AppEnv>, answer: Answering, plan: Plan, chat: Chat): Response {
  answer.admitPreparing(plan.caller.user)
  // Text completion is no conversation, and nobody waits for background work.
  if (plan.kind === 'chat' && plan.usesHome && !chat.fill) {
    const hold = c.env.intake.memory.hold(plan.caller.user.id)
    try {
      hold.growTo(Math.max(holdOf(c).bytes, BYTES_A_TOKEN * estimatePrompt(chat)))
    } catch (error) {
      hold.release()
      throw error
    }
    const revoked = new AbortController()
    const unwatch = c.env.intake.people.watch(plan.caller, revoked)
    void answer.prepare(plan, chat, revoked.signal).then(hold.release).then(unwatch)
  }
  return jsonResponse({}, {}, 202)
}
