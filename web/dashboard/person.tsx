import type { PersonView } from '../../shared/api/people.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import { api } from '../api.ts'
import { t } from '../language.ts'
import { me } from '../live.ts'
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
      <Form submit={t('common.save')} onSubmit={save}>
        <div class="pairs">
          <label>
            {t('person.name')}
            <input name="name" required maxLength={60} defaultValue={person.name} />
          </label>
          <Amount label={t('person.requestsPerMinute')} name="requestsPerMinute" value={person.requestsPerMinute} />
          <Amount label={t('person.concurrent')} name="concurrent" value={person.concurrent} />
          <Amount
            label={t('person.tokensPerDay')}
            name="tokensPerDay"
            value={person.tokensPerDay}
            unset={t('person.noLimit')}
          />
          <Amount label={t('person.cloudTokensPerDay')} name="cloudTokensPerDay" value={person.cloudTokensPerDay} />
          <Amount
            label={t('person.budget')}
            name="budget"
            value={person.firstTokenMs && person.firstTokenMs / 1000}
            unset={String(status.budget.firstToken / 1000)}
          />
        </div>
        <Tick label={t('person.cloud')} name="cloud" on={person.cloud} />
        <Tick label={t('person.owner')} name="owner" on={person.owner} />
        <fieldset>
          <legend>{t('person.models')}</legend>
          {[...models].map((name) => (
            <Tick key={name} label={name} name="models" value={name} on={person.models?.includes(name) ?? false} />
          ))}
        </fieldset>
        {servers.size > 0 && (
          <fieldset>
            <legend>{t('servers.title')}</legend>
            {[...servers].map((name) => (
              <Tick key={name} label={name} name="tools" value={name} on={person.tools.includes(name)} />
            ))}
          </fieldset>
        )}
      </Form>
      <h3>{t('person.credentials')}</h3>
      <Credentials
        credentials={person.credentials}
        thisDevice={me.value?.deviceId}
        path="/admin/api/credentials"
        onChange={onChange}
      />
      <Form quiet inline submit={t('keys.make')} onSubmit={addKey}>
        <input name="name" required maxLength={60} placeholder={t('keys.purpose')} aria-label={t('keys.purpose')} />
        <CloudNoticeTick />
        <Tick label={t('person.trusted')} name="trusted" on={false} />
      </Form>
      <button
        type="button"
        class="danger"
        onClick={() => confirm(t('person.confirmRemove', { name: person.name })) && remove()}
      >
        {t('person.remove')}
      </button>
    </Dialog>
  )
}
