import type { ApprovalView } from '../shared/api/approvals.ts'
import { api } from './api.ts'
import { ApprovalCard, type Decision, useApprovals } from './approval-card.tsx'
import { TopBar } from './sidebar.tsx'
import { reporting, toast } from './ui/toast.tsx'

const RESULTS = { once: 'Allowed once.', always: 'Always allowed.', deny: 'Denied.' }

function Allowed(props: { heading: string; approvals?: ApprovalView[]; withdraw(id: string): void }) {
  if (!props.approvals?.length) return null
  return (
    <section class="card">
      <h2>{props.heading}</h2>
      <ul class="items">
        {props.approvals.map(({ id, server, tool, title = tool, target, endUser }) => (
          <li key={id}>
            <span>
              {server}: {title} {target} {endUser && `(for ${endUser})`}
            </span>
            <button type="button" onClick={() => props.withdraw(id)}>
              Withdraw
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
    const next = conversationId
      ? 'The answer goes on in its chat.'
      : decision === 'deny'
        ? ''
        : 'Now ask again in your app.'
    toast(`${RESULTS[decision]} ${next}`)
    reload()
  }
  return (
    <main>
      <TopBar title="Approvals" />
      <div class="page">
        {value && !waiting.length && <p class="muted">Nothing awaits your approval.</p>}
        {waiting.map((each, index) => (
          <ApprovalCard key={each.id} approval={each} place={index} onDecided={(decision) => decided(each, decision)} />
        ))}
        <Allowed heading="Allowed once, and not used yet" approvals={value?.unused} withdraw={withdraw} />
        <Allowed heading="Always allowed" approvals={value?.always} withdraw={withdraw} />
      </div>
    </main>
  )
}
