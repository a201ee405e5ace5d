import type { Message } from '../../../shared/chat.ts'
import { type CallEvent, type ChatEvent, statusBatch } from '../../../shared/events.ts'
import { canonical, parseExact } from '../../../shared/json.ts'
import type { Approval, Approvals } from '../../state/approvals.ts'
import type { Ledger, Outcome } from './call-log.ts'
import type { Offered } from './offer.ts'
import type { Runner } from './runner.ts'

/** How long a client with an approval screen is kept waiting for its person. */
const APPROVAL_WAIT_MS = 10 * 60_000
const MAX_CALLS = 16

export interface RoundContext {
  runner: Runner
  ledger: Ledger
  approvals: Approvals
  interactive: boolean
  signal: AbortSignal
}

export interface RoundResult {
  results: Message[]
  /** If set, the turn can't go on until the person has answered. */
  awaited?: Approval
  /** Time spent waiting for the person. */
  waitedMs: number
  /** Nothing new was run. */
  idle: boolean
}

export type Job = { call: CallEvent; tool: Offered }

const needsNoConsent = ({ tool }: Job) => tool.info.readOnly && tool.rule === 'allow'

/** Neighbouring reads go together. A write goes alone, so that what follows it sees its effect. */
function groupsOf(jobs: Job[]): Job[][] {
  const groups: Job[][] = []
  for (const job of jobs) {
    const last = groups.at(-1)
    if (last?.every(needsNoConsent) && needsNoConsent(job)) last.push(job)
    else groups.push([job])
  }
  return groups
}

const toolStatus = ({ call }: Job, outcome?: Outcome): ChatEvent => {
  const result = outcome && { result: outcome.text, failed: outcome.state !== 'ok' }
  return {
    type: 'status',
    status: { state: 'tool', id: call.id, tool: call.name, arguments: call.arguments, ...result },
  }
}

/** Runs the calls of one reply, in their order. */
export async function* runRound(jobs: Job[], context: RoundContext): AsyncGenerator<ChatEvent[], RoundResult> {
  const { runner, ledger, approvals, interactive, signal } = context
  const round: RoundResult = { results: [], waitedMs: 0, idle: true }
  const argumentsOf = ({ call }: Job) => canonical(parseExact(call.arguments))
  const run = async (job: Job, group: Job[]): Promise<Outcome | Approval> => {
    const text = argumentsOf(job)
    if (jobs.indexOf(job) >= MAX_CALLS)
      return { state: 'repeat', text: `Not run: at most ${MAX_CALLS} calls run at a time.` }
    if (group.find((other) => other.tool === job.tool && argumentsOf(other) === text) !== job)
      return { state: 'repeat', text: 'Not run: it is the same as a call above.' }
    return ledger.repeatOf(job.tool, text) ?? runner.run(job.tool, text, signal)
  }

  for (const group of groupsOf(jobs)) {
    yield group.map((job) => toolStatus(job))
    const outcomes = await Promise.all(group.map((job) => run(job, group)))
    for (const [index, job] of group.entries()) {
      let outcome = outcomes[index] as Outcome | Approval
      if ('id' in outcome) {
        yield statusBatch({ state: 'approval', id: outcome.id, tool: job.call.name, arguments: outcome.arguments })
        const started = performance.now()
        if (interactive) await approvals.untilDecided(outcome, APPROVAL_WAIT_MS, signal)
        round.waitedMs += performance.now() - started
        if (interactive) outcome = await run(job, group)
      }
      if ('id' in outcome) return { ...round, awaited: outcome }
      ledger.add(job.tool, argumentsOf(job), outcome)
      round.idle &&= outcome.state === 'repeat'
      const isError = outcome.state === 'failed' || outcome.state === 'unknown'
      round.results.push({
        role: 'tool',
        tool_call_id: job.call.id,
        content: isError ? `Error: ${outcome.text}` : outcome.text,
      })
      yield [toolStatus(job, outcome)]
    }
  }
  return round
}
