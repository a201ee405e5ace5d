// What an assistant did with its tools: its steps, the call that waits, and its receipt.
import { grantNotice, matters, mayHaveChanged, type Receipt } from '../../shared/receipt.ts'
import type { Step } from '../../shared/steps.ts'
import { ApprovalCard, useApprovals } from '../approval-card.tsx'
import { t } from '../language.ts'

function stateOf({ result, failed, notRun, outcome, approvalId }: Step, isLive: boolean): string {
  if (outcome) return t(`outcome.${outcome}`)
  if (notRun) return t('step.notRun')
  if (result !== undefined) return t(failed ? 'outcome.failed' : 'outcome.done')
  return t(isLive ? 'step.running' : approvalId ? 'step.notRun' : 'step.noResult')
}

export const StepView = ({ step, isLive }: { step: Step; isLive: boolean }) => (
  <details class={step.failed ? 'step failed' : 'step'}>
    <summary>
      <code>{step.tool}</code> {stateOf(step, isLive)}
    </summary>
    <pre tabIndex={0}>{step.arguments}</pre>
    {step.result !== undefined && !step.notRun && step.outcome !== 'unknown' && <pre tabIndex={0}>{step.result}</pre>}
  </details>
)

/** The gateway resumes the answer wherever the decision is made. If it can't, the person can. */
export function WaitingCall({ id, onContinue }: { id: string; onContinue(): void }) {
  const { value, reload } = useApprovals()
  const approval = value?.data.find((each) => each.id === id)
  if (approval) return <ApprovalCard approval={approval} onDecided={reload} />
  return value ? (
    <button type="button" onClick={onContinue}>
      {t('answer.continue')}
    </button>
  ) : null
}

export function ReceiptView({ receipt, isLive }: { receipt: Receipt; isLive: boolean }) {
  const { writes = [], ungranted } = receipt
  if (!matters(receipt) || (isLive && !writes.length)) return null
  return (
    <section class="receipt" aria-label={t('receipt.label')}>
      {!writes.some(mayHaveChanged) && <p class="nothing">{t(isLive ? 'receipt.nothingYet' : 'receipt.nothing')}</p>}
      {writes.map(({ tool, target, outcome }, index) => {
        const isRunning = isLive && outcome === 'unknown' && index === writes.length - 1
        return (
          <p key={index} data-outcome={isRunning ? undefined : outcome}>
            <strong>
              {t('receipt.outcome', { outcome: t(isRunning ? 'receipt.underWay' : `outcome.${outcome}`) })}
            </strong>{' '}
            <code>{tool}</code> {target}
          </p>
        )
      })}
      {ungranted && <p>{grantNotice(t, ungranted)}</p>}
    </section>
  )
}
