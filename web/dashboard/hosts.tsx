import { useState } from 'preact/hooks'
import type { GatewayStatus, HostView, JobView } from '../../shared/api/status.ts'
import { aidsLabel } from '../../shared/status-wording.ts'
import { api } from '../api.ts'
import { number, t } from '../language.ts'
import { NameForm } from '../ui/form.tsx'
import { type Secret, SecretDialog } from '../ui/secret.tsx'
import { reporting } from '../ui/toast.tsx'
import { Libraries } from './libraries.tsx'
import { personOf, Table, time } from './table.tsx'

const JOBS_SHOWN = 20

function Host({ host, people, onChange }: { host: HostView; people: GatewayStatus['people']; onChange(): void }) {
  const { id, name, online, enrolled, engines, speeds, aids = {}, queue } = host
  const remove = reporting(() => api('DELETE', `/admin/api/hosts/${id}`).then(onChange))
  const job =
    (state: 'running' | 'waiting') =>
    ({ person, model, kind, since }: JobView) => [
      t(`job.${state}`),
      personOf(person, people),
      model,
      t(`job.${kind}`),
      time(Math.max(0, Date.now() - since)),
    ]
  const models = engines.flatMap((engine) =>
    engine.models.map((model) => [
      model.name,
      engine.kind,
      t(!online || !engine.online ? 'badge.offline' : model.loaded ? 'hosts.loaded' : 'hosts.onDisk'),
      (['chat', 'embed', 'tools', 'vision', 'thinking'] as const)
        .filter((ability) => model[ability])
        .map((ability) => t(`ability.${ability}`))
        .join(', '),
      model.context ? number(model.context) : '–',
      speeds[model.name]?.tokensPerSecond?.toFixed(0) ?? '–',
    ]),
  )
  return (
    <section class="card">
      <header>
        <h2>
          {name}{' '}
          <span class={online ? 'badge good' : 'badge bad'}>
            {t(online ? 'badge.online' : enrolled ? 'badge.offline' : 'badge.notEnrolled')}
          </span>
        </h2>
        <button
          type="button"
          aria-label={t('common.removeNamed', { name })}
          onClick={() => confirm(t('hosts.confirmRemove', { name })) && remove()}
        >
          {t('common.remove')}
        </button>
      </header>
      <Table
        heads={[t('head.model'), t('head.engine'), t('head.state'), t('head.can'), t('head.context'), t('head.speed')]}
        rows={models}
        empty={t('hosts.noModel')}
      />
      <h3>{t('hosts.aids')}</h3>
      <Table
        heads={[t('head.model'), t('head.aids')]}
        rows={Object.entries(aids).map(([model, view]) => [model, aidsLabel(t, view)])}
        empty={t('hosts.noChatModel')}
      />
      <h3>{t('hosts.queue', { running: queue.running.length, waiting: queue.waiting.length })}</h3>
      <Table
        heads={[t('head.state'), t('head.who'), t('head.model'), t('head.kind'), t('head.since')]}
        rows={[...queue.running.map(job('running')), ...queue.waiting.map(job('waiting'))].slice(0, JOBS_SHOWN)}
        empty={t('hosts.free')}
      />
    </section>
  )
}

export function Hosts({
  status: { hosts, people, toolServers },
  onChange,
}: {
  status: GatewayStatus
  onChange(): void
}) {
  const [secret, setSecret] = useState<Secret>()
  async function add(name: string) {
    const { token, gateway } = await api<{ token: string; gateway: string }>('POST', '/admin/api/hosts', { name })
    setSecret({
      title: t('hosts.enrol', { name }),
      text: `hearthgate daemon --gateway ${gateway} --token ${token}`,
      address: gateway,
      note: t('hosts.enrolNote'),
    })
    onChange()
  }
  const servers = toolServers.map(({ name, online, cloud, tools }) => [
    name,
    t(online ? 'servers.running' : 'servers.down'),
    tools.length,
    t(cloud ? 'servers.mayLeave' : 'servers.stayHome'),
  ])
  return (
    <>
      {hosts.map((host) => (
        <Host key={host.id} host={host} people={people} onChange={onChange} />
      ))}
      <NameForm label={t('hosts.newName')} submit={t('hosts.add')} onSubmit={add} />
      <section class="card">
        <h2>{t('servers.title')}</h2>
        <Table
          heads={[t('head.server'), t('head.state'), t('head.tools'), t('head.results')]}
          rows={servers}
          empty={t('servers.none')}
        />
      </section>
      <Libraries toolServers={toolServers} />
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </>
  )
}
