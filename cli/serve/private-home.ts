import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { wholeConfig } from '../../shared/config/schema.ts'
import { openGateway } from './gateway.ts'
import { startOwnDaemon } from './own-daemon.ts'

/** A gateway and daemon in front of one engine, with no cloud and no limits, that leave nothing behind. */
export async function startPrivateHome({ engineUrl, apiKey }: { engineUrl: string; apiKey?: string }) {
  const dataDir = mkdtempSync(join(tmpdir(), 'hearthgate-'))
  const settings = { calibrateAfter: false, budget: { stall: '10m' } }
  const config = wholeConfig.parse({
    dataDir,
    listen: '127.0.0.1:0',
    daemon: { engines: [{ url: engineUrl, apiKey }] },
  })
  const gateway = await openGateway(config, settings)
  const daemon = await startOwnDaemon(gateway, config)
  const user = { name: 'eval', requestsPerMinute: 1_000_000, concurrent: 1000 }
  const { key } = await gateway.admin.request<{ key: string }>('POST', '/admin/api/users', user)

  async function stop() {
    await gateway.stop()
    await daemon.stop()
    rmSync(dataDir, { recursive: true, force: true })
  }

  return { url: gateway.url, key, stop }
}
