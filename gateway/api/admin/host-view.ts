import type { EngineInfo, ToolServerInfo } from '../../../shared/inventory.ts'
import type { Host } from '../../upstreams/home/host.ts'

export interface JobView {
  person: string
  model: string
  kind: 'chat' | 'background' | 'embed'
  since: number
}

/** A host as its owner sees it. */
export interface HostView {
  id: string
  name: string
  enrolled: boolean
  online: boolean
  connectedAt: number | null
  engines: EngineInfo[]
  toolServers: ToolServerInfo[]
  speeds: Record<string, { tokensPerSecond?: number }>
  queue: { running: JobView[]; waiting: JobView[] }
}

const jobView = ({ person, model, kind, since }: JobView): JobView => ({ person, model, kind, since })

export function viewOf({ row, online, inventory, models, queue, slicer }: Host): HostView {
  const all = [...models.values()]
  const embeds = slicer.jobs.map(({ person, request, since }) =>
    jobView({ person, model: request.model, kind: 'embed', since }),
  )
  const embedding = queue.load ? [] : embeds.splice(0, 1)
  return {
    id: row.id,
    name: row.name,
    enrolled: row.publicKey !== null,
    online,
    connectedAt: row.connectedAt,
    engines: inventory.engines.map((engine) => ({
      ...engine,
      models: all.filter((model) => model.engine === engine).map(({ profile }) => profile),
    })),
    toolServers: inventory.toolServers,
    speeds: Object.fromEntries(
      all.map(({ profile, record }) => [profile.name, { tokensPerSecond: record.learnt.tokensPerSecond }]),
    ),
    queue: {
      running: [...[...queue.running].map(jobView), ...embedding],
      waiting: [...queue.waiting.map(jobView), ...embeds],
    },
  }
}
