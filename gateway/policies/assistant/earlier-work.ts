// An answer may start with work already done: by an earlier try of its request, or before it waited for an approval.
import { type Message, newId } from '../../../shared/chat.ts'
import { type CallEvent, type ChatEvent, statusBatch } from '../../../shared/events.ts'
import { messagesOfSteps, type Step } from '../../../shared/steps.ts'
import type { Outcome } from './call-log.ts'
import { type Offered, toolAmong } from './offer.ts'
import { type RoundContext, serverCall, toolStatus } from './round.ts'
import { NO_LONGER_GRANTED, outcomeOfEarlier, stepIdOf } from './runner.ts'
import { WRITE_OUTCOMES } from './write-list.ts'

const callOf = ({ id, tool, arguments: text }: Step): CallEvent => ({
  type: 'call',
  id,
  name: tool,
  arguments: text,
})

export interface EarlierWork {
  events: ChatEvent[]
  /** What the model is to be shown of it. */
  messages: Message[]
  /** Calls that are run before the model is asked. Told of an approval, a small model only claims to make the call. */
  waiting: CallEvent[]
}

/** Puts the writes of earlier tries on the receipt and in the log. */
export function takeEarlierTries(
  { runner, log, writes }: RoundContext,
  offered: Offered[],
  history: Message[],
): EarlierWork {
  const waiting = runner.takeOver(history).flatMap((approval) => {
    const tool = toolAmong(offered, approval)
    const call = tool && callOf({ id: newId('call_'), tool: tool.name, arguments: approval.arguments })
    const later = approval.laterCalls?.filter((each) => offered.some(({ name }) => name === each.name)) ?? []
    return call ? [call, ...later] : []
  })
  const events: ChatEvent[] = []
  const steps: Step[] = []
  for (const run of runner.earlierRuns()) {
    const outcome = outcomeOfEarlier(run)
    const tool = toolAmong(offered, run)
    const step = { id: stepIdOf(run), tool: tool?.name ?? run.tool, arguments: run.arguments ?? '{}' }
    writes.note(run.id, callOf(step), WRITE_OUTCOMES[outcome.state])
    if (!tool) continue
    const round = log.beginRound()
    log.add(tool, step.arguments, outcome)
    events.push(toolStatus({ call: callOf(step), tool }, round, outcome))
    steps.push({ ...step, result: outcome.text })
  }
  return { events, messages: messagesOfSteps(steps, 'earlier'), waiting }
}

/** Puts the finished steps of a resumed answer in the log. */
export function takeSteps({ log, writes }: RoundContext, offered: Offered[], steps: Step[]): EarlierWork {
  const events: ChatEvent[] = []
  const waiting: CallEvent[] = []
  for (const step of steps) {
    log.beginRound(step.round)
    const call = callOf(step)
    const tool = offered.find(({ name }) => name === step.tool)
    if (tool && step.approvalId) waiting.push(call)
    else if (tool)
      log.add(tool, serverCall(call, tool).text, {
        state: stateOf(step, tool),
        text: step.result ?? '',
        sources: step.sources,
      })
    else if (step.approvalId) {
      writes.note(step, call, 'denied')
      const result = { result: NO_LONGER_GRANTED, failed: true, outcome: 'denied', approvalId: undefined } as const
      events.push(...statusBatch({ ...step, ...result, state: 'tool' }))
    }
  }
  return { events, messages: [], waiting }
}

function stateOf({ result, failed, outcome }: Step, { info }: Offered): Outcome['state'] {
  if (result === undefined) return info.readOnly ? 'repeat' : 'unknown'
  if (info.readOnly) return failed ? 'failed' : 'ok'
  // What a write changed on disk is not stored, and `earlier` counts as a change.
  if (outcome === 'done') return 'earlier'
  const states = Object.keys(WRITE_OUTCOMES) as Outcome['state'][]
  return states.find((state) => WRITE_OUTCOMES[state] === outcome) ?? 'repeat'
}
