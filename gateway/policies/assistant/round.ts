import type { Message } from '../../../shared/chat.ts'
import { type CallEvent, type ChatEvent, statusBatch } from '../../../shared/events.ts'
import { canonical, parseExact } from '../../../shared/json.ts'
import type { Approval } from '../../state/approvals.ts'
import type { CallLog, Outcome } from './call-log.ts'
import type { Offered } from './offer.ts'
import type { ToolRunner } from './runner.ts'

/** How long a client with an approval screen is kept waiting for its person. */
const APPROVAL_WAIT_MS = 10 * 60_000
const MAX_CALLS = 16

export interface RoundContext {
  runner: ToolRunner
  log: CallLog
  interactive: boolean
  signal: AbortSignal
}

export interface RoundResult {
  results: Message[]
  /** If set, the answer can't go on until the person has answered. */
  awaited?: Approval
  /** Time spent waiting for the person. */
  waitedMs: number
  /** Nothing new was run. */
  idle: boolean
}

/** A call of one of the assistant's own tools. */
export type ServerCall = { call: CallEvent; tool: Offered }

const needsNoConsent = ({ tool }: ServerCall) => tool.info.readOnly && tool.rule === 'allow'

/** Neighbouring reads go together. A write goes alone, so that what follows it sees its effect. */
function groupsOf(calls: ServerCall[]): ServerCall[][] {
  const groups: ServerCall[][] = []
  for (const each of calls) {
    const last = groups.at(-1)
    if (last?.every(needsNoConsent) && needsNoConsent(each)) last.push(each)
    else groups.push([each])
  }
  return groups
}

const toolStatus = ({ call }: ServerCall, outcome?: Outcome): ChatEvent => {
  const result = outcome && { result: outcome.text, failed: outcome.state !== 'ok' }
  return {
    type: 'status',
    status: { state: 'tool', id: call.id, tool: call.name, arguments: call.arguments, ...result },
  }
}

/** Runs the calls of one reply, in their order. */
export async function* runRound(calls: ServerCall[], context: RoundContext): AsyncGenerator<ChatEvent[], RoundResult> {
  const { runner, log, interactive, signal } = context
  const round: RoundResult = { results: [], waitedMs: 0, idle: true }
  const argumentsOf = ({ call }: ServerCall) => canonical(parseExact(call.arguments))
  const run = async (each: ServerCall, group: ServerCall[]): Promise<Outcome | Approval> => {
    const text = argumentsOf(each)
    if (calls.indexOf(each) >= MAX_CALLS)
      return { state: 'repeat', text: `Not run: at most ${MAX_CALLS} calls run at a time.` }
    if (group.find((other) => other.tool === each.tool && argumentsOf(other) === text) !== each)
      return { state: 'repeat', text: 'Not run: it is the same as a call above.' }
    return log.repeatOf(each.tool, text) ?? runner.run(each.tool, text, signal)
  }

  for (const group of groupsOf(calls)) {
    yield group.map((each) => toolStatus(each))
    const outcomes = await Promise.all(group.map((each) => run(each, group)))
    for (const [index, each] of group.entries()) {
      let outcome = outcomes[index] as Outcome | Approval
      if ('id' in outcome) {
        yield statusBatch({ state: 'approval', id: outcome.id, tool: each.call.name, arguments: outcome.arguments })
        const started = performance.now()
        if (interactive) await runner.untilDecided(outcome, APPROVAL_WAIT_MS, signal)
        round.waitedMs += performance.now() - started
        if (interactive) outcome = await run(each, group)
      }
      if ('id' in outcome) return { ...round, awaited: outcome }
      log.add(each.tool, argumentsOf(each), outcome)
      round.idle &&= outcome.state === 'repeat'
      const isError = outcome.state === 'failed' || outcome.state === 'unknown'
      round.results.push({
        role: 'tool',
        tool_call_id: each.call.id,
        content: isError ? `Error: ${outcome.text}` : outcome.text,
      })
      yield [toolStatus(each, outcome)]
    }
  }
  return round
}
