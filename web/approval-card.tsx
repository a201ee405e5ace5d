import { useState } from 'preact/hooks'
import type { ApprovalList, ApprovalView } from '../shared/api/approvals.ts'
import type { Field } from '../shared/call-view.ts'
import { api } from './api.ts'
import { t } from './language.ts'
import { useApi } from './ui/loading.ts'
import { useSettled } from './ui/settled.ts'
import { reporting } from './ui/toast.tsx'

const CHOICES = ['once', 'always', 'deny'] as const
export type Decision = (typeof CHOICES)[number]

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
      <dt>{lines.length > 1 ? t('approval.lines', { name, count: lines.length }) : name}</dt>
      <dd dir="auto">{isDiff ? lines : text}</dd>
    </>
  )
}

/** `place` changes when the card has moved on the screen. */
export function ApprovalCard(props: { approval: ApprovalView; place?: unknown; onDecided(decision: Decision): void }) {
  const { id, tool, title = tool, target, fields, assistant, server, endUser } = props.approval
  const isSettled = useSettled(`${id} ${props.place}`)
  const [decided, setDecided] = useState<string>()
  const decide = reporting(async (decision: Decision) => {
    setDecided(id)
    await api('POST', `/v1/approvals/${id}`, { decision }).catch((error) => {
      setDecided(undefined)
      throw error
    })
    props.onDecided(decision)
  })
  return (
    <section class="approval" id={id} aria-label={t('approval.label', { title })}>
      <h2>{t('approval.question', { title })}</h2>
      {target && <p class="target">{target}</p>}
      <dl tabIndex={0}>
        {fields.map((field, index) => field.text !== target && <FieldView key={index} field={field} />)}
      </dl>
      <p class="muted">
        {endUser ? t('approval.askedFor', { assistant, endUser }) : t('approval.asked', { assistant })}{' '}
        {t('approval.alwaysMeans', { tool, server })}
      </p>
      <div class="row">
        {CHOICES.map((choice) => (
          <button
            type="button"
            key={choice}
            class={choice === 'once' ? 'primary' : undefined}
            disabled={!isSettled || decided === id}
            onClick={() => decide(choice)}
          >
            {t(`decide.${choice}`)}
          </button>
        ))}
      </div>
    </section>
  )
}
