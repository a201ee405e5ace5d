// What an assistant did with its tools: its steps, the call that waits, and its receipt.
import { useEffect } from 'preact/hooks'
import {
  grantNotice,
  matters,
  mayHaveChanged,
  NOTHING_CHANGED,
  OUTCOME_LABELS,
  type Receipt,
} from '../../shared/receipt.ts'
import type { Step } from '../../shared/steps.ts'
import { ApprovalCard, useApprovals } from '../approval-card.tsx'
import { conversation, open } from './store.ts'

function stateOf({ result, failed, outcome, approvalId }: Step, isLive: boolean): string {
  if (outcome) return OUTCOME_LABELS[outcome].toLowerCase()
  if (result?.startsWith('Not run')) return 'not run'
  if (result !== undefined) return failed ? 'not done' : 'done'
  return isLive ? 'running…' : approvalId ? 'not run' : 'no result'
}

export const StepView = ({ step, isLive }: { step: Step; isLive: boolean }) => (
  <details class={step.failed ? 'step failed' : 'step'}>
    <summary>
      <code>{step.tool}</code> {stateOf(step, isLive)}
    </summary>
    <pre>{step.arguments}</pre>
    {step.result !== undefined && <pre>{step.result}</pre>}
  </details>
)

/** The gateway resumes the answer wherever the decision is made, and then the conversation is read again. */
export function WaitingCall({ id, onContinue }: { id: string; onContinue(): void }) {
  const { value, reload } = useApprovals()
  const approval = value?.data.find((each) => each.id === id)
  const isDecided = value !== undefined && !approval
  useEffect(() => {
    if (isDecided) void open(conversation.value?.id)
  }, [isDecided])
  if (approval) return <ApprovalCard approval={approval} onDecided={reload} />
  return isDecided ? (
    <button type="button" onClick={onContinue}>
      Continue
    </button>
  ) : null
}

export function ReceiptView({ receipt, isLive }: { receipt: Receipt; isLive: boolean }) {
  const { writes = [], ungranted } = receipt
  if (!matters(receipt) || (isLive && !writes.length)) return null
  return (
    <section class="receipt" aria-label="What was changed">
      {!writes.some(mayHaveChanged) && (
        <p class="nothing">{isLive ? 'Nothing was changed so far.' : NOTHING_CHANGED}</p>
      )}
      {writes.map(({ tool, target, outcome }, index) => {
        const isRunning = isLive && outcome === 'unknown' && index === writes.length - 1
        return (
          <p key={index} data-outcome={isRunning ? undefined : outcome}>
            <strong>{isRunning ? 'Under way' : OUTCOME_LABELS[outcome]}:</strong> <code>{tool}</code> {target}
          </p>
        )
      })}
      {ungranted && <p>{grantNotice(ungranted)}</p>}
    </section>
  )
}
