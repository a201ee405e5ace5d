import { setTimeout as sleep } from 'node:timers/promises'
import type { HostView } from '../../shared/api/status.ts'
import { gatewayConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { GatewayClient } from '../admin/client.ts'
import { joinCommand } from '../admin/hosts.ts'
import { welcomeOwner } from '../admin/welcome.ts'
import { findConfigFile, loadConfig, readTextFile } from '../config-file.ts'
import { adminKeyOf, writeNote } from '../data-dir.ts'
import { printable } from '../terminal.ts'
import { upload } from './upload.ts'
import { workerSecrets } from './worker-secrets.ts'
import { hasWrangler, withWrangler } from './wrangler.ts'

interface Flags {
  config?: string
  name: string
  domain?: string
  dryRun?: boolean
}

/** A new workers.dev subdomain or certificate can take minutes to answer. */
const WAIT_MS = 5 * 60_000
const LABEL = '[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?'

export async function deploy({ config, name, domain, dryRun }: Flags): Promise<void> {
  if (!new RegExp(`^${LABEL}$`).test(name))
    throw new Fault('setup', '--name: use up to 63 lower-case letters, digits and inner hyphens.')
  if (domain && !new RegExp(`^(${LABEL}\\.)+${LABEL}$`, 'i').test(domain))
    throw new Fault('setup', '--domain: write only the host name, such as ai.example.com')
  const { dataDir, cloud } = loadConfig(gatewayConfig, config)
  const file = findConfigFile(config)
  const secrets = workerSecrets(file ? readTextFile(file) : '', file ?? 'the config')
  const flags = [
    // By default the old config could run for five more minutes.
    '--durable-objects-code-update-mode=immediate',
    ...(domain ? [`--domain=${domain}`] : []),
  ]
  console.log(
    printable(`Worker   ${name}
Config   ${file ? `${file}, without daemon:` : 'no file, so the defaults'}
Cloud    ${cloud.map(({ model, name }) => `${model} at ${name}`).join(', ') || 'none in the file'}
Secrets  ${['HEARTHGATE_ADMIN_KEY', ...Object.keys(secrets)].join(', ')}

A gateway on Cloudflare handles prompts and answers as plain text, and keeps the web app's conversations there.
`),
  )

  if (dryRun) {
    const all = { ...secrets, HEARTHGATE_ADMIN_KEY: 'dry run' }
    if (hasWrangler()) await withWrangler(name, (wrangler) => wrangler.deploy([...flags, '--dry-run'], all))
    console.log(`The config is sound, and nothing was uploaded.${hasWrangler() ? '' : ' A real run fetches wrangler.'}`)
    return
  }

  const adminKey = adminKeyOf(dataDir)
  const all = { ...secrets, HEARTHGATE_ADMIN_KEY: adminKey }
  const { targets, unknown } = await withWrangler(name, (wrangler) => upload(wrangler, flags, all, dataDir))
  if (unknown.length)
    console.log(
      printable(`The Worker has secrets that the config doesn't use: ${unknown.join(', ')}
To delete one: npx wrangler secret delete NAME --name ${name}`),
    )
  const url = domain ? `https://${domain.toLowerCase()}` : targets.find((target) => /^https?:\/\//.test(target))
  if (!url)
    throw new Fault('setup', "wrangler named no address. Turn on the Worker's workers.dev route, or give --domain.")
  writeNote(dataDir, 'gateway.url', url)

  const admin = new GatewayClient(url, adminKey)
  const hosts = await hostsOnceUp(admin)
  const { link } = await welcomeOwner(admin, dataDir)
  const next = hosts.some(({ enrolled }) => enrolled)
    ? 'Its daemons reconnect by themselves.'
    : joinCommand(url, await newJoinToken(admin, hosts))
  console.log(printable(`\nThe gateway is at ${url}\nSign in: ${link}\n\n${next}`))
}

async function hostsOnceUp(admin: GatewayClient): Promise<HostView[]> {
  console.log(`Waiting for ${admin.url}`)
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(2000)) {
    try {
      return await admin.list<HostView>('/admin/api/hosts')
    } catch (error) {
      if (Date.now() > deadline)
        throw new Fault('setup', `It is deployed but not ready; deploy again later. ${(error as Error).message}`)
    }
  }
}

/** A token is shown only once, so an unused one from an earlier run is replaced. */
async function newJoinToken(admin: GatewayClient, hosts: HostView[]): Promise<string> {
  const name = 'home'
  const unused = hosts.find((host) => host.name === name)
  if (unused) await admin.request('DELETE', `/admin/api/hosts/${unused.id}`)
  return (await admin.request<{ token: string }>('POST', '/admin/api/hosts', { name })).token
}
