import manifest from '../../package.json' with { type: 'json' }
import type { GatewayStatus, HostView, UnmatchedName } from '../../shared/api/status.ts'
import type { ConfigValues } from '../../shared/config/entries.ts'
import { serverOf } from '../../shared/config/tools.ts'
import type { LibraryState } from '../../shared/libraries.ts'
import { english } from '../../shared/messages/index.ts'
import { aidsLabel, libraryLabel, storageWarning, unmatchedWarning } from '../../shared/status-wording.ts'
import { GatewayClient } from '../admin/client.ts'
import { knownAdminKey } from '../data-dir.ts'
import { checkCloud } from './cloud.ts'
import { type Finding, fail, ok, warn } from './finding.ts'
import { checkSettings } from './settings.ts'

export async function* checkGateway(
  { url, dataDir }: { url: string; dataDir: string },
  file: ConfigValues,
): AsyncGenerator<Finding> {
  const key = knownAdminKey(dataDir)
  const client = new GatewayClient(url, key ?? 'none')
  try {
    await client.request('GET', '/healthz')
  } catch (error) {
    return yield fail('gateway', (error as Error).message, 'Start the gateway, or check its address.')
  }
  yield ok('gateway', `answers at ${client.url}`)
  const status = key && (await client.request<GatewayStatus>('GET', '/admin/api/status?probe=1').catch(() => undefined))
  const setKey = "Set HEARTHGATE_ADMIN_KEY to the gateway's admin key."
  if (!status)
    return yield (key ? fail : warn)(
      'admin key',
      `it is ${key ? 'refused' : 'not here'}, so the tunnel, tools and cloud can't be checked`,
      setKey,
    )
  if (status.version !== manifest.version)
    yield warn('gateway', `it runs ${status.version}, and this is ${manifest.version}`, 'Update the older one.')
  const nearlyFull = storageWarning(english, status.storage)
  if (nearlyFull) yield warn('storage', nearlyFull, 'Delete conversations, lower keepRecords, or make more room.')
  if (!status.hosts.length)
    yield fail(
      'tunnel',
      'no host has been added',
      'Run "hearthgate hosts add NAME", and then the command that it prints.',
    )
  yield* status.hosts.map(checkHost)
  for (const host of status.hosts)
    for (const [model, view] of Object.entries(host.aids ?? {}))
      if (view.calibration || view.overridden || isLoaded(host, model))
        yield ok('aids', `${model} on ${host.name}: ${aidsLabel(english, view)}`)
  for (const { name, online, tools, library } of status.toolServers)
    if (library) yield checkLibrary(name, online, library)
    else
      yield online
        ? ok('tool server', `${name} offers ${tools.length} tools`)
        : fail(
            'tool server',
            `${name} is not running`,
            'Its error is in the log of the daemon or gateway that runs it. Check its command or url.',
          )
  yield* (status.unmatched ?? []).map(checkUnmatched)
  yield* checkToolServers(status)
  if (!status.providers) return yield warn('gateway', 'it is too old to tell its settings', 'Update it.')
  yield* checkSettings(client, status, file)
  yield* checkCloud(client, status)
}

const isLoaded = ({ engines }: HostView, model: string) =>
  engines.some(({ models }) => models.some(({ name, loaded }) => loaded && name === model))

function checkHost({ name, enrolled, online, engines }: HostView): Finding {
  if (!enrolled)
    return warn(
      'tunnel',
      `${name} has never connected`,
      `Run "hearthgate daemon" there with its token, or "hearthgate hosts remove ${name}".`,
    )
  if (!online)
    return fail(
      'tunnel',
      `${name} is offline`,
      'Wake it and start "hearthgate daemon". docs/operations.md says how to keep it awake.',
    )
  if (!engines.some((engine) => engine.online))
    return fail('tunnel', `${name} is connected, but has no engine running`, 'Start Ollama or another engine there.')
  return ok('tunnel', `${name} is connected`)
}

function checkLibrary(name: string, online: boolean, library: LibraryState): Finding {
  const message = `${name}: ${libraryLabel(english, library)}`
  if (online && !library.trouble) return ok('library', message)
  return (online ? warn : fail)('library', message, `Check daemon.libraries.${name}, and that its machine is online.`)
}

function checkUnmatched(unmatched: UnmatchedName): Finding {
  const { section, name, model } = unmatched
  const message = unmatchedWarning(english, unmatched)
  if (section === 'assistants') return fail('assistant', message, `Get it, or change assistants.${name}.model.`)
  return warn('models', message, `Get ${model}, or write its name as "hearthgate hosts" lists it.`)
}

function* checkToolServers({ assistants, toolServers }: GatewayStatus): Generator<Finding> {
  for (const { name, tools } of assistants) {
    for (const server of new Set(tools.map(serverOf)))
      if (!toolServers.some((each) => each.name === server))
        yield fail(
          'assistant',
          `${name} needs the tool server ${server}, which nobody runs`,
          `Add ${server} under daemon.mcpServers.`,
        )
  }
}
