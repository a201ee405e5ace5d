import type { ApprovalView } from '../shared/api/approvals.ts'
import { api } from './api.ts'
import { ApprovalCard, type Decision, useApprovals } from './approval-card.tsx'
import { t } from './language.ts'
import { TopBar } from './sidebar.tsx'
import { reporting, toast } from './ui/toast.tsx'

function Allowed(props: { heading: string; approvals?: ApprovalView[]; withdraw(id: string): void }) {
  if (!props.approvals?.length) return null
  return (
    <section class="card">
      <h2>{props.heading}</h2>
      <ul class="items">
        {props.approvals.map(({ id, server, tool, title = tool, target, endUser }) => (
          <li key={id}>
            <span>
              {`${server}: ${title}`} {target} {endUser && t('approvals.for', { endUser })}
            </span>
            <button type="button" onClick={() => props.withdraw(id)}>
              {t('approvals.withdraw')}
            </button>
          </li>
        ))}
      </ul>
    </section>
  )
}

export function ApprovalsPage() {
  const { value, reload } = useApprovals()
  const linked = location.hash.slice(1)
  const waiting = [...(value?.data ?? [])].sort((a, b) => Number(b.id === linked) - Number(a.id === linked))
  const withdraw = reporting((id: string) => api('DELETE', `/v1/approvals/${id}`).then(reload))
  function decided({ conversationId }: ApprovalView, decision: Decision) {
    const next = conversationId ? t('approvals.goesOn') : decision === 'deny' ? '' : t('approvals.askAgain')
    toast(`${t(`decided.${decision}`)} ${next}`)
    reload()
  }
  return (
    <main>
      <TopBar title={t('nav.approvals')} />
      <div class="page">
        {value && !waiting.length && <p class="muted">{t('approvals.none')}</p>}
        {waiting.map((each, index) => (
          <ApprovalCard key={each.id} approval={each} place={index} onDecided={(decision) => decided(each, decision)} />
        ))}
        <Allowed heading={t('approvals.unused')} approvals={value?.unused} withdraw={withdraw} />
        <Allowed heading={t('approvals.always')} approvals={value?.always} withdraw={withdraw} />
      </div>
    </main>
  )
}
