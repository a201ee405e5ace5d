import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { startHome } from '../test/support/home.ts'
import { BIN } from '../test/support/part.ts'
import { median, rounded, timed } from './measure.ts'

const residentMb = (pid) =>
  rounded(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024)

export async function footprint() {
  const home = await startHome()
  await sleep(30_000)
  const rows = {
    'daemon, idle for 30 s': { MB: residentMb(home.daemon.pid) },
    'gateway, idle for 30 s': { MB: residentMb(home.gateway.pid) },
  }
  await home.daemon.kill()
  const starts = []
  for (let n = 0; n < 7; n++) {
    const began = performance.now()
    const daemon = spawn(process.execPath, [BIN, 'daemon', '--config', home.host.configFile])
    for await (const text of daemon.stdout) if (text.includes('connected to')) break
    starts.push(performance.now() - began)
    daemon.kill('SIGKILL')
    await once(daemon, 'exit')
  }
  await home.stop()
  return {
    ...rows,
    'daemon, start to connected': { ms: rounded(median(starts)) },
    '--help': { ms: await timed(9, () => spawnSync(process.execPath, [BIN, '--help'])) },
  }
}
