import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { signIn } from '../support/device.ts'
import { MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'
import { MEMORY_PROBE, memoryOf } from '../support/memory.ts'
import { freePort } from '../support/network.ts'
import { Part } from '../support/part.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { waitFor } from '../support/wait.ts'
import { answerRightly } from './answers.ts'
import { seeded } from './random.ts'
import { requestKinds } from './requests.ts'

const HANG_MS = 90_000

/** Keeps `streams` requests under way through `rounds` of every fault, and then for two spells in which memory is watched. */
export async function soak({ streams, rounds, calmSeconds, seed }) {
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const engine = new Part(
    () => ({ command: [process.execPath, join(import.meta.dirname, 'engine-process.ts'), `${port}`] }),
    () => fetch(`${url}/v1/models`),
  )
  const shop = toolFolder()
  await engine.start()
  const home = await startHome({
    cloud: true,
    env: MEMORY_PROBE,
    config: {
      cloud: { tokensPerDay: 1e12 },
      budget: { firstToken: '2s', stall: '2s' },
      assistants: { helper: { model: MODEL, tools: ['office/echo'] } },
    },
    daemon: { engines: [{ url, slots: streams }], mcpServers: { office: { ...shop.office, timeout: '3s' } } },
  })
  try {
    home.cloud.fallback = answerRightly
    await toolServersUp(home, 1)
    const anywhere = await home.addUser('anywhere', { cloudTokensPerDay: 1e12 })
    const homebody = await home.addUser('homebody', { cloud: false, tools: ['office'] })
    const device = await signIn(home, homebody.id)
    const promised = { users: [], conversations: [], cloudTokens: 0 }
    const kinds = requestKinds({ home, anywhere, homebody, device }, promised)
    const load = (name, during) => underLoad(kinds, streams, `${seed}-${name}`, during)

    const random = seeded(`${seed}`)
    const faults = faultsOf({ gateway: home.gateway, daemon: home.daemon, engine }, shop.folder)
    const underFaults = await load('faults', async () => {
      for (const fault of Array.from({ length: rounds }, () => random.shuffled(faults)).flat()) {
        await sleep(random.between(1500, 5000))
        await fault(random.between(500, 3500))
      }
    })
    await home.gateway.restart()
    await toolServersUp(home, 1)
    await waitFor('home to answer again', () => homebody.ask('hello'))
    const lost = await lostOf(promised, home, device, anywhere)

    const spells = []
    for (const name of ['calm', 'calmer']) {
      const outcomes = await load(name, () => sleep(calmSeconds * 1000))
      // Counters and records are written after a few seconds.
      await sleep(6000)
      spells.push({ outcomes, gateway: await memoryOf(home.gateway), daemon: await memoryOf(home.daemon) })
    }
    const kept = {
      users: promised.users.length,
      conversations: promised.conversations.length,
      cloudTokens: promised.cloudTokens,
    }
    return {
      faults: rounds * faults.length,
      underFaults,
      kept,
      lost,
      spells,
      internalErrors: home.log.match(/"code":"internal"/g)?.length ?? 0,
    }
  } finally {
    await Promise.all([home.stop(), engine.kill()])
    shop.remove()
  }
}

function faultsOf(parts: Record<string, Part>, toolFolder: string) {
  const signalTools = (name) => {
    try {
      process.kill(Number(readFileSync(join(toolFolder, 'pid'), 'utf8')), name)
    } catch {
      // It went with its daemon, and the next one is still starting.
    }
  }
  return [
    ...Object.values(parts).flatMap((part) => [
      (ms) =>
        part
          .kill()
          .then(() => sleep(ms))
          .then(() => part.start()),
      (ms) =>
        Promise.resolve(part.freeze())
          .then(() => sleep(ms))
          .then(() => part.thaw()),
    ]),
    () => signalTools('SIGKILL'),
    (ms) =>
      Promise.resolve(signalTools('SIGSTOP'))
        .then(() => sleep(ms))
        .then(() => signalTools('SIGCONT')),
  ]
}

async function underLoad(kinds, streams, name, during) {
  const outcomes: Record<string, number> = {}
  let running = true
  const workers = Array.from({ length: streams }, async (_, worker) => {
    const random = seeded(`${name} ${worker}`)
    await sleep(random.between(0, 2000))
    for (let n = 0; running; n++) {
      const signal = AbortSignal.timeout(HANG_MS)
      const ending = await random
        .pick(kinds)(`${name}-${worker}-${n}`, signal)
        .then(
          (right) => (right ? 'right' : 'wrong'),
          (error) => `error: ${error.error?.code ?? 'connection lost'}`,
        )
      const outcome = signal.aborted ? 'hung' : ending
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1
      if (outcome !== 'right') await sleep(random.between(200, 1500))
    }
  })
  await during().finally(() => (running = false))
  await Promise.all(workers)
  return outcomes
}

async function lostOf({ users, conversations, cloudTokens }, home, device, spender) {
  const people = (await home.admin.json('GET', '/admin/api/users')).data
  const lost = users.filter((id) => !people.some((person) => person.id === id))
  for (const id of conversations) if (!(await device.get(`/app/api/conversations/${id}`)).ok) lost.push(id)
  if (people.find(({ id }) => id === spender.id).today.cloudTokens < cloudTokens) lost.push('cloud spending')
  return lost
}

/** What is wrong with a soak's result. */
export function complaintsOf({ underFaults, lost, spells, internalErrors }): string[] {
  const growth = (half) => spells[1][half].live - spells[0][half].live
  return [
    ...['wrong', 'hung']
      .filter((outcome) => underFaults[outcome])
      .map((outcome) => `${underFaults[outcome]} ${outcome}`),
    ...spells
      .flatMap(({ outcomes }) => Object.keys(outcomes).filter((outcome) => outcome !== 'right'))
      .map((outcome) => `${outcome}, with no fault`),
    ...lost.map((what) => `lost ${what}`),
    ...['gateway', 'daemon']
      .filter((half) => growth(half) > 5)
      .map((half) => `the ${half} grew by ${growth(half).toFixed(1)} MB`),
    ...(internalErrors ? [`${internalErrors} internal errors`] : []),
  ]
}
