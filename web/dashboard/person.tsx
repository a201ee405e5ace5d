import type { PersonView } from '../../shared/api/people.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { api } from '../api.ts'
import { me } from '../session.ts'
import { CloudNoticeTick, Credentials } from '../ui/credentials.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { type Fields, Form, Tick } from '../ui/form.tsx'
import { asKey, type Secret } from '../ui/secret.tsx'
import { reporting } from '../ui/toast.tsx'

interface Props {
  person: PersonView
  status: GatewayStatus
  onChange(): void
  onSecret(secret: Secret): void
  onClose(): void
}

/** With `unset`, the field may be left empty. */
const Amount = ({
  label,
  name,
  value,
  unset,
}: {
  label: string
  name: string
  value: number | null
  unset?: string
}) => (
  <label>
    {label}
    <input
      type="number"
      name={name}
      min={0}
      step={name === 'budget' ? 'any' : 1}
      required={!unset}
      placeholder={unset}
      defaultValue={value ?? ''}
    />
  </label>
)

export function PersonDialog({ person, status, onChange, onSecret, onClose }: Props) {
  const path = `/admin/api/users/${person.id}`
  const models = new Set([...(me.value?.offered.map(({ name }) => name) ?? []), ...(person.models ?? [])])
  const servers = new Set([...status.toolServers.map(({ name }) => name), ...person.tools])
  const done = () => [onChange(), onClose()]
  const remove = reporting(() => api('DELETE', path).then(done))

  async function save(fields: Fields, data: FormData) {
    const number = (name: string) => (fields[name] ? Number(fields[name]) : null)
    const budget = number('budget')
    await api('PATCH', path, {
      ...Object.fromEntries(
        ['requestsPerMinute', 'concurrent', 'tokensPerDay', 'cloudTokensPerDay'].map((name) => [name, number(name)]),
      ),
      name: fields.name,
      cloud: data.has('cloud'),
      owner: data.has('owner'),
      firstTokenMs: budget && Math.round(budget * 1000),
      models: data.has('models') ? data.getAll('models') : null,
      tools: data.getAll('tools'),
    })
    done()
  }

  async function addKey({ name = '' }: Fields, data: FormData) {
    const { key } = await api<{ key: string }>('POST', `${path}/keys`, {
      name,
      trusted: data.has('trusted'),
      cloudNotice: data.has('cloudNotice'),
    })
    onSecret(asKey(name, key))
    onChange()
  }

  return (
    <Dialog title={person.name} onClose={onClose}>
      <Form submit="Save" onSubmit={save}>
        <div class="pairs">
          <label>
            Name
            <input name="name" required maxLength={60} defaultValue={person.name} />
          </label>
          <Amount label="Requests a minute" name="requestsPerMinute" value={person.requestsPerMinute} />
          <Amount label="Requests at once" name="concurrent" value={person.concurrent} />
          <Amount label="Tokens a day" name="tokensPerDay" value={person.tokensPerDay} unset="No limit" />
          <Amount label="Cloud tokens a day" name="cloudTokensPerDay" value={person.cloudTokensPerDay} />
          <Amount
            label="Seconds before cloud"
            name="budget"
            value={person.firstTokenMs && person.firstTokenMs / 1000}
            unset={String(status.budget.firstToken / 1000)}
          />
        </div>
        <Tick label="The cloud may answer" name="cloud" on={person.cloud} />
        <Tick label="Owner: has this dashboard and all tools" name="owner" on={person.owner} />
        <fieldset>
          <legend>Only these models (none ticked means all)</legend>
          {[...models].map((name) => (
            <Tick key={name} label={name} name="models" value={name} on={person.models?.includes(name) ?? false} />
          ))}
        </fieldset>
        {servers.size > 0 && (
          <fieldset>
            <legend>Tool servers</legend>
            {[...servers].map((name) => (
              <Tick key={name} label={name} name="tools" value={name} on={person.tools.includes(name)} />
            ))}
          </fieldset>
        )}
      </Form>
      <h3>Keys and devices</h3>
      <Credentials
        credentials={person.credentials}
        thisDevice={me.value?.deviceId}
        path="/admin/api/credentials"
        onChange={onChange}
      />
      <Form quiet inline submit="Make a key" onSubmit={addKey}>
        <input name="name" required maxLength={60} placeholder="What is it for?" aria-label="What the key is for" />
        <CloudNoticeTick />
        <Tick label="Trusted to name end users" name="trusted" on={false} />
      </Form>
      <button
        type="button"
        class="danger"
        onClick={() => confirm(`Remove ${person.name}, with all their chats?`) && remove()}
      >
        Remove this person
      </button>
    </Dialog>
  )
}
