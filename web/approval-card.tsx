import { useEffect, useState } from 'preact/hooks'
import type { ApprovalList, ApprovalView } from '../shared/api/approvals.ts'
import type { Field } from '../shared/call-view.ts'
import { api } from './api.ts'
import { useApi } from './ui/loading.ts'
import { reporting } from './ui/toast.tsx'

const CHOICES = { once: 'Allow once', always: 'Always', deny: 'Deny' }
export type Decision = keyof typeof CHOICES

/** The second half of a double tap must not land on a card that has just taken another's place. */
const SETTLE_MS = 800
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed' }

/** They can be decided on any device, so the list is read again every few seconds. */
export const useApprovals = () => useApi<ApprovalList>('/v1/approvals', { everyMs: 3000 })

function FieldView({ field: { name, text, isDiff } }: { field: Field }) {
  const lines = text.split('\n').map((line, index) => (
    <div key={index} class={LINE_CLASSES[line[0] ?? '']}>
      {line}
    </div>
  ))
  return (
    <>
      <dt>{lines.length > 1 ? `${name} (${lines.length} lines)` : name}</dt>
      <dd dir="auto">{isDiff ? lines : text}</dd>
    </>
  )
}

/** `place` changes when the card has moved on the screen. */
export function ApprovalCard(props: { approval: ApprovalView; place?: unknown; onDecided(decision: Decision): void }) {
  const { id, tool, title = tool, target, fields, assistant, server, endUser } = props.approval
  const spot = `${id} ${props.place}`
  const [settledAt, setSettledAt] = useState<string>()
  useEffect(() => {
    const timer = setTimeout(setSettledAt, SETTLE_MS, spot)
    return () => clearTimeout(timer)
  }, [spot])
  const decide = reporting(async (decision: Decision) => {
    setSettledAt(undefined)
    await api('POST', `/v1/approvals/${id}`, { decision }).catch((error) => {
      setSettledAt(spot)
      throw error
    })
    props.onDecided(decision)
  })
  return (
    <section class="approval" id={id} aria-label={`Approval for ${title}`}>
      <h3>{title}?</h3>
      {target && <p class="target">{target}</p>}
      <dl>{fields.map((field, index) => field.text !== target && <FieldView key={index} field={field} />)}</dl>
      <p class="muted">
        {assistant} asks{endUser && ` for ${endUser}`}. Always covers every later use of <code>{tool}</code> from{' '}
        {server}, whatever it changes, until you withdraw it under Approvals.
      </p>
      <div class="row">
        {(['once', 'always', 'deny'] as const).map((choice) => (
          <button
            type="button"
            key={choice}
            class={choice === 'once' ? 'primary' : undefined}
            disabled={settledAt !== spot}
            onClick={() => decide(choice)}
          >
            {CHOICES[choice]}
          </button>
        ))}
      </div>
    </section>
  )
}
