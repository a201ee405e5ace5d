import type { Message } from '../../../shared/chat.ts'
import { type CallEvent, type ChatEvent, statusBatch } from '../../../shared/events.ts'
import { canonical, parseExact } from '../../../shared/json.ts'
import type { Approval } from '../../state/approvals.ts'
import type { CallLog, Outcome } from './call-log.ts'
import type { Offered } from './offer.ts'
import type { ToolRunner } from './runner.ts'
import { WRITE_OUTCOMES, type WriteList } from './write-list.ts'

const MAX_CALLS = 16

export interface RoundContext {
  runner: ToolRunner
  log: CallLog
  writes: WriteList
  /** The client stays connected while its person decides. */
  waits: boolean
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

/** A call of one of the assistant's own tools. `text` is its arguments as canonical JSON. */
export type ServerCall = { call: CallEvent; tool: Offered; text: string }

export const serverCall = (call: CallEvent, tool: Offered): ServerCall => ({
  call,
  tool,
  text: canonical(parseExact(call.arguments)),
})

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

export function toolStatus({ call, tool }: Omit<ServerCall, 'text'>, round: number, outcome?: Outcome): ChatEvent {
  const result = outcome && {
    result: outcome.text,
    sources: outcome.sources,
    failed: outcome.state !== 'ok' && outcome.state !== 'earlier',
    notRun: outcome.state === 'repeat' || outcome.state === 'refused' || undefined,
    outcome: tool.info.readOnly ? undefined : WRITE_OUTCOMES[outcome.state],
  }
  return {
    type: 'status',
    status: { state: 'tool', id: call.id, tool: call.name, arguments: call.arguments, round, ...result },
  }
}

/** The call that awaits an approval, and the reply's calls after it, are run when the answer goes on. */
function setAside(
  calls: ServerCall[],
  round: number,
  approval: Approval,
  { runner, writes }: RoundContext,
): ChatEvent[] {
  runner.setAside(
    approval,
    calls.slice(1).map(({ call }) => call),
  )
  for (const each of calls) if (!each.tool.info.readOnly) writes.note(each, each.call, 'waiting')
  const waiting = ({ call }: ServerCall) =>
    statusBatch({
      state: 'tool',
      id: call.id,
      tool: call.name,
      arguments: call.arguments,
      round,
      approvalId: approval.id,
    })
  return [...calls.flatMap(waiting), ...writes.status]
}

/** Runs the calls of one reply, in their order. */
export async function* runRound(
  calls: ServerCall[],
  context: RoundContext,
  resumedRound?: number,
): AsyncGenerator<ChatEvent[], RoundResult> {
  const { runner, log, writes, waits, signal } = context
  const round: RoundResult = { results: [], waitedMs: 0, idle: true }
  const number = log.beginRound(resumedRound)

  function repeatOf(each: ServerCall, group: ServerCall[]): Outcome | undefined {
    if (calls.indexOf(each) >= MAX_CALLS)
      return { state: 'repeat', text: `Not run: at most ${MAX_CALLS} calls run at a time.` }
    if (group.find(({ tool, text }) => tool === each.tool && text === each.text) !== each)
      return { state: 'repeat', text: 'Not run: it is the same as a call above.' }
    return log.repeatOf(each.tool, each.text)
  }

  /** A write is told as unknown before it starts, so that no stop or crash can hide it. */
  async function* write(each: ServerCall): AsyncGenerator<ChatEvent[], Outcome | Approval> {
    writes.note(each, each.call, 'unknown')
    yield writes.status
    let outcome: Outcome | Approval | undefined
    try {
      outcome = await runner.run(each.tool, each.text, signal)
      return outcome
    } finally {
      // The runner throws only before a call starts. An earlier run has one entry, however often it is met.
      writes.note(each, each.call)
      if (outcome && 'id' in outcome) writes.note(each, each.call, 'waiting')
      else if (outcome) writes.note(outcome.runId ?? each, each.call, WRITE_OUTCOMES[outcome.state])
      yield writes.status
    }
  }

  async function* runAlone(each: ServerCall): AsyncGenerator<ChatEvent[], Outcome | Approval> {
    return each.tool.info.readOnly ? await runner.run(each.tool, each.text, signal) : yield* write(each)
  }

  async function* withConsent(each: ServerCall): AsyncGenerator<ChatEvent[], Outcome | Approval> {
    const outcome = yield* runAlone(each)
    if (!('id' in outcome)) return outcome
    yield statusBatch({ state: 'approval', id: outcome.id, tool: each.call.name, arguments: outcome.arguments })
    if (!waits) return outcome
    const started = performance.now()
    await runner.untilDecided(outcome, signal)
    round.waitedMs += performance.now() - started
    return yield* runAlone(each)
  }

  for (const group of groupsOf(calls)) {
    yield group.map((each) => toolStatus(each, number))
    const read = (each: ServerCall) =>
      repeatOf(each, group) ?? (needsNoConsent(each) ? runner.run(each.tool, each.text, signal) : undefined)
    const outcomes = await Promise.all(group.map(read))
    for (const [index, each] of group.entries()) {
      const outcome = outcomes[index] ?? (yield* withConsent(each))
      if ('id' in outcome) {
        yield setAside(calls.slice(calls.indexOf(each), MAX_CALLS), number, outcome, context)
        return { ...round, awaited: outcome }
      }
      log.add(each.tool, each.text, outcome)
      round.idle &&= outcome.state === 'repeat'
      const isError = outcome.state === 'failed' || outcome.state === 'unknown'
      round.results.push({
        role: 'tool',
        tool_call_id: each.call.id,
        content: isError ? `Error: ${outcome.text}` : outcome.text,
      })
      yield [toolStatus(each, number, outcome)]
    }
    signal.throwIfAborted()
  }
  return round
}
