import { useState } from 'preact/hooks'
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

function Ticks({
  legend,
  name,
  all,
  ticked,
}: {
  legend: string
  name: string
  all: string[]
  ticked: string[] | null
}) {
  const names = [...new Set([...all, ...(ticked ?? [])])]
  if (!names.length) return null
  return (
    <fieldset>
      <legend>{legend}</legend>
      {names.map((each) => (
        <Tick key={each} label={each} name={name} value={each} on={ticked?.includes(each) ?? false} />
      ))}
    </fieldset>
  )
}

/** What was ticked and unticked since `seen`, applied to the list that holds now. */
const withTicks = (now: string[], seen: string[], ticked: string[]) => [
  ...new Set([
    ...now.filter((each) => ticked.includes(each) || !seen.includes(each)),
    ...ticked.filter((each) => !seen.includes(each)),
  ]),
]

export function PersonDialog({ person: current, status, onChange, onSecret, onClose }: Props) {
  // The form shows the person as they were when it opened, and sends only what was changed in it.
  const [person] = useState(current)
  const path = `/admin/api/users/${person.id}`
  const done = () => [onChange(), onClose()]
  const remove = reporting(() => api('DELETE', path).then(done))

  async function save(fields: Fields, data: FormData) {
    const number = (name: string) => (fields[name] ? Number(fields[name]) : null)
    const budget = number('budget')
    const typed = {
      ...Object.fromEntries(
        ['requestsPerMinute', 'concurrent', 'tokensPerDay', 'cloudTokensPerDay'].map((name) => [name, number(name)]),
      ),
      name: fields.name,
      cloud: data.has('cloud'),
      owner: data.has('owner'),
      firstTokenMs: budget && Math.round(budget * 1000),
    }
    const changes: [string, unknown][] = Object.entries(typed).filter(
      ([name, value]) => value !== person[name as keyof PersonView],
    )
    const now =
      (await api<{ data: PersonView[] }>('GET', '/admin/api/users')).data.find(({ id }) => id === person.id) ?? person
    for (const name of ['models', 'providers', 'tools'] as const) {
      const [seen, ticked] = [person[name] ?? [], data.getAll(name).map(String)]
      if (String(seen.toSorted()) === String(ticked.toSorted())) continue
      changes.push([name, ticked.length || name === 'tools' ? withTicks(now[name] ?? [], seen, ticked) : null])
    }
    await api('PATCH', path, Object.fromEntries(changes))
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
        <Ticks
          legend={t('person.providers')}
          name="providers"
          all={status.providerNames ?? []}
          ticked={person.providers}
        />
        <Ticks legend={t('person.models')} name="models" all={status.models ?? []} ticked={person.models} />
        <Ticks
          legend={t('servers.title')}
          name="tools"
          all={status.toolServers.map(({ name }) => name)}
          ticked={person.tools}
        />
      </Form>
      <h3>{t('person.credentials')}</h3>
      <Credentials
        credentials={current.credentials}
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
