import { expandHome } from '../../daemon/environment.ts'
import { Identity } from '../../daemon/identity.ts'
import { wholeConfig } from '../../shared/config/schema.ts'
import { locateGateway } from '../admin/client.ts'
import type { GatewayFlags } from '../admin/options.ts'
import { type LoadedConfig, readConfigFile } from '../config-file.ts'
import { readNote } from '../data-dir.ts'
import { printable } from '../terminal.ts'
import { checkEngines } from './engines.ts'
import { type Finding, fail, ok } from './finding.ts'
import { checkGateway } from './gateway.ts'
import { checkLocalNetwork } from './local-network.ts'

type Flags = GatewayFlags & { model?: string }

async function* findings(flags: Flags): AsyncGenerator<Finding> {
  let loaded: LoadedConfig<typeof wholeConfig>
  try {
    loaded = readConfigFile(wholeConfig, flags.config)
  } catch (error) {
    yield fail('config', (error as Error).message, 'Correct that, and run doctor again.')
    // A gateway that is running has kept its old settings, and can still be asked about them.
    const dataDir = expandHome(wholeConfig.parse({}).dataDir)
    const url = flags.url ?? readNote(dataDir, 'gateway.url')
    return url && (yield* checkGateway({ url, dataDir }, {}))
  }
  const { file, config, values } = loaded
  yield ok('config', file ?? 'no file, so the defaults')
  const dialled = config.daemon.gateway ?? (await Identity.gatewayOf(config.dataDir))
  const url = flags.url ?? readNote(config.dataDir, 'gateway.url') ?? dialled?.replace(/^ws/, 'http')
  yield* checkGateway(locateGateway({ ...flags, url }), values)
  yield* checkLocalNetwork()
  yield* checkEngines(config.daemon, config.budget, flags.model)
}

export async function runDoctor(flags: Flags): Promise<void> {
  const all: Finding[] = []
  for await (const finding of findings(flags)) {
    const { level, check, message, fix } = finding
    all.push(finding)
    if (!flags.json)
      console.log(
        printable(`${level.padEnd(5)} ${check.padEnd(13)} ${message}${fix ? `\n${' '.repeat(20)}Fix: ${fix}` : ''}`),
      )
  }
  if (flags.json) console.log(printable(JSON.stringify({ findings: all }, null, 2)))
  process.stdout.write('', () => process.exit(all.some(({ level }) => level === 'fail') ? 1 : 0))
}
