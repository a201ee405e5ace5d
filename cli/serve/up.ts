import type { Hosts } from '../../gateway/upstreams/home/hosts.ts'
import { daemonConfig } from '../../shared/config/schema.ts'
import { startLogging } from '../../shared/log.ts'
import { welcomeOwner } from '../admin/welcome.ts'
import { readConfigFile } from '../config-file.ts'
import { ensureEngine } from '../first-run/index.ts'
import { printable } from '../terminal.ts'
import type { ServeFlags } from './flags.ts'
import { openConfiguredGateway } from './gateway.ts'
import { runUntilStopped } from './lifetime.ts'
import { startOwnDaemon } from './own-daemon.ts'
import { watchConfig } from './watch-config.ts'

const ENROLLED_AGAIN = `A restore or an owner removed this machine's host, so it was added again.
To serve without this machine's models, run "hearthgate gateway" in place of "up".`

export async function runUp(flags: ServeFlags): Promise<void> {
  const first = readConfigFile(daemonConfig, flags.config)
  const { config } = first
  startLogging('warning')
  const gateway = await openConfiguredGateway(flags, true)
  const engine = await ensureEngine(config)
  async function greet() {
    const owner = await welcomeOwner(gateway.admin, config.dataDir)
    console.log(
      printable(greeting(gateway.settings.config.publicUrl?.replace(/\/+$/, '') ?? gateway.url, owner, gateway.hosts)),
    )
  }
  const daemon = await startOwnDaemon(gateway, config, () => {
    console.log(ENROLLED_AGAIN)
    return greet()
  })
  watchConfig({
    schema: daemonConfig,
    isWhole: true,
    first,
    fixed: () => ({}),
    take: (state, loaded) => daemon.takeFile(state, loaded?.config.daemon),
  })
  await greet()

  await runUntilStopped(async () => {
    await gateway.stop()
    await daemon.stop()
    await engine.stop()
  })
}

function greeting(url: string, { link, key }: { link: string; key: string }, hosts: Hosts): string {
  const models = [...hosts.models.values()].flat().filter(({ host, engine }) => host.online && engine.online)
  const found = models.map(
    ({ profile, engine }) => `${profile.name} (${engine.kind}${profile.chat ? '' : ', embeddings'})`,
  )
  const chatModels = models.map(({ profile }) => profile).filter(({ chat }) => chat)
  const model = (chatModels.find(({ loaded }) => loaded) ?? chatModels[0])?.name ?? 'MODEL'
  const body = JSON.stringify({ model, messages: [{ role: 'user', content: 'Say hello.' }] })
  return `
hearthgate is up.

  Models    ${found.join('\n            ') || 'none yet: they appear by themselves when an engine has one'}
  Base URL  ${url}/v1
  Key       ${key}
  Web app   ${link}

Try it:

  curl ${url}/v1/chat/completions \\
    -H 'Authorization: Bearer ${key}' \\
    -H 'Content-Type: application/json' \\
    -d '${body.replaceAll("'", "'\\''")}'
`
}
