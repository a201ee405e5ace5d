import { useState } from 'preact/hooks'
import type { GatewayStatus, HostView, JobView } from '../../shared/api/status.ts'
import { aidsLabel } from '../../shared/wording.ts'
import { api } from '../api.ts'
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
    (state: string) =>
    ({ person, model, kind, since }: JobView) => [
      state,
      personOf(person, people),
      model,
      kind,
      time(Math.max(0, Date.now() - since)),
    ]
  const models = engines.flatMap((engine) =>
    engine.models.map((model) => [
      model.name,
      engine.kind,
      !online || !engine.online ? 'offline' : model.loaded ? 'loaded' : 'on disk',
      (['chat', 'embed', 'tools', 'vision', 'thinking'] as const).filter((ability) => model[ability]).join(', '),
      model.context?.toLocaleString() ?? '–',
      speeds[model.name]?.tokensPerSecond?.toFixed(0) ?? '–',
    ]),
  )
  return (
    <section class="card">
      <header>
        <h2>
          {name}{' '}
          <span class={online ? 'badge good' : 'badge bad'}>
            {online ? 'online' : enrolled ? 'offline' : 'not enrolled'}
          </span>
        </h2>
        <button
          type="button"
          aria-label={`Remove ${name}`}
          onClick={() => confirm(`Remove ${name}? It will need a new token to come back.`) && remove()}
        >
          Remove
        </button>
      </header>
      <Table
        heads={['Model', 'Engine', 'State', 'Can', 'Context', 'Tokens/s']}
        rows={models}
        empty="It has offered no model."
      />
      <h3>Aids for tool calls</h3>
      <Table
        heads={['Model', 'Aids']}
        rows={Object.entries(aids).map(([model, view]) => [model, aidsLabel(view)])}
        empty="It has no chat model."
      />
      <h3>
        Queue: {queue.running.length} running, {queue.waiting.length} waiting
      </h3>
      <Table
        heads={['State', 'Person', 'Model', 'Kind', 'For']}
        rows={[...queue.running.map(job('running')), ...queue.waiting.map(job('waiting'))].slice(0, JOBS_SHOWN)}
        empty="The GPU is free."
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
    const { token } = await api<{ token: string }>('POST', '/admin/api/hosts', { name })
    setSecret({
      title: `Enrol ${name}`,
      text: `hearthgate daemon --gateway ${location.origin} --token ${token}`,
      note: 'Run this on the machine with the GPU. The token works once.',
    })
    onChange()
  }
  const servers = toolServers.map(({ name, online, cloud, tools }) => [
    name,
    online ? 'running' : 'not connected',
    tools.length,
    cloud ? 'may go to the cloud' : 'stay home',
  ])
  return (
    <>
      {hosts.map((host) => (
        <Host key={host.id} host={host} people={people} onChange={onChange} />
      ))}
      <NameForm label="Name of another machine" submit="Add a host" onSubmit={add} />
      <section class="card">
        <h2>Tool servers</h2>
        <Table heads={['Server', 'State', 'Tools', 'Results']} rows={servers} empty="None is set up." />
      </section>
      <Libraries toolServers={toolServers} />
      <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />
    </>
  )
}
