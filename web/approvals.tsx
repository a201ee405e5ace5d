import { useState } from 'preact/hooks'
import type { ApprovalList } from '../shared/api/approvals.ts'
import { api } from './api.ts'
import { TopBar } from './sidebar.tsx'
import { useApi } from './ui/loading.ts'
import { reporting } from './ui/toast.tsx'

const CHOICES = { once: 'Allow once', always: 'Always', deny: 'Deny' }
const RESULTS = { once: 'Allowed once.', always: 'Always allowed.', deny: 'Denied.' }
const JSON_TOKEN = /"(?:\\.|[^"\\])*"|[{[][}\]]|[{}[\],:]/g
/** Characters that show as nothing, or reorder their neighbours. */
const HIDDEN = /[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g

/** Indents JSON without parsing it, so that every digit is shown as it will be sent. */
export function indented(json: string): string {
  let depth = 0
  const line = () => `\n${'  '.repeat(Math.max(0, depth))}`
  return json.replace(JSON_TOKEN, (token) => {
    if (token === ':') return ': '
    if (token.length > 1) return token.replace(HIDDEN, (char) => `\\u${char.charCodeAt(0).toString(16)}`)
    if (token !== ',') depth += '{['.includes(token) ? 1 : -1
    return '}]'.includes(token) ? line() + token : token + line()
  })
}

export function ApprovalCard({
  id,
  tool,
  text,
  from,
  next,
}: {
  id: string
  tool: string
  text: string
  from?: string
  next?: string
}) {
  const [decided, setDecided] = useState<keyof typeof CHOICES>()
  const decide = reporting(async (decision: keyof typeof CHOICES) => {
    await api('POST', `/v1/approvals/${id}`, { decision })
    setDecided(decision)
  })
  return (
    <section class="approval" id={id} aria-label={`Approval for ${tool}`}>
      <h3>
        Run <code>{tool}</code>?
      </h3>
      {from && <p class="muted">{from}</p>}
      <pre>{indented(text)}</pre>
      {decided ? (
        <p role="status">
          {RESULTS[decided]} {next}
        </p>
      ) : (
        <div class="row">
          {(['once', 'always', 'deny'] as const).map((choice) => (
            <button
              type="button"
              key={choice}
              class={choice === 'once' ? 'primary' : undefined}
              onClick={() => decide(choice)}
            >
              {CHOICES[choice]}
            </button>
          ))}
        </div>
      )}
    </section>
  )
}

export function ApprovalsPage() {
  const { value, reload } = useApi<ApprovalList>('/v1/approvals')
  const linked = location.hash.slice(1)
  const waiting = [...(value?.data ?? [])].sort((a, b) => Number(b.id === linked) - Number(a.id === linked))
  const withdraw = reporting((id: string) => api('DELETE', `/v1/approvals/${id}`).then(reload))
  return (
    <main>
      <TopBar title="Approvals" />
      <div class="page">
        {value && !waiting.length && <p class="muted">Nothing awaits your approval.</p>}
        {waiting.map(({ id, tool, argumentsText, assistant, server, endUser }) => (
          <ApprovalCard
            key={id}
            id={id}
            tool={tool}
            text={argumentsText}
            from={`${assistant} wants to use ${server}${endUser ? ` for ${endUser}` : ''}.`}
            next="Now ask again in your app."
          />
        ))}
        {!!value?.always.length && (
          <section class="card">
            <h2>Always allowed</h2>
            <ul class="items">
              {value.always.map(({ id, server, tool }) => (
                <li key={id}>
                  <span>
                    {server}: <code>{tool}</code>
                  </span>
                  <button type="button" onClick={() => withdraw(id)}>
                    Ask again
                  </button>
                </li>
              ))}
            </ul>
          </section>
        )}
      </div>
    </main>
  )
}
