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
import { Faults } from './faults.ts'
import { HostileMember } from './hostile.ts'
import { underLoad } from './load.ts'
import { seeded } from './random.ts'
import { requestKinds } from './requests.ts'
import { workerMemoryOf } from './worker-memory.ts'

/** The hostile member's default limit on requests at once, so that it takes no slot from the others. */
const HOSTILE_SLOTS = 8

/**
 * Keeps `streams` requests under way through `rounds` of every fault, and then for two spells in which memory is watched.
 * The hostile member sends all the while.
 */
export async function soak({ runtime, streams, rounds, calmSeconds, seed }) {
  const ports = [await freePort(), await freePort()]
  const [url, ollamaUrl] = ports.map((port) => `http://127.0.0.1:${port}`)
  const engine = new Part(
    () => ({ command: [process.execPath, join(import.meta.dirname, 'engine-process.ts'), ...ports.map(String)] }),
    () => fetch(`${url}/v1/models`),
  )
  const shop = toolFolder()
  await engine.start()
  const home = await startHome({
    runtime,
    cloud: true,
    env: MEMORY_PROBE,
    config: {
      cloud: { tokensPerDay: 1e12 },
      budget: { firstToken: '2s', stall: '2s' },
      assistants: { helper: { model: MODEL, tools: ['office/echo'] } },
    },
    daemon: {
      engines: [{ url, slots: streams + HOSTILE_SLOTS }, { url: ollamaUrl }],
      mcpServers: { office: { ...shop.office, timeout: '3s' } },
    },
  })
  try {
    home.cloud.fallback = answerRightly
    await toolServersUp(home, 1)
    const anywhere = await home.addUser('anywhere', { cloudTokensPerDay: 1e12 })
    const homebody = await home.addUser('homebody', { cloud: false, tools: ['office'] })
    const device = await signIn(home, homebody.id)
    const promised = { users: [], conversations: [], cloudTokens: 0 }
    const kinds = requestKinds({ home, anywhere, homebody, device }, promised)
    const hostile = new HostileMember(home, seed)
    const load = (name, during) => underLoad(kinds, streams, `${seed}-${name}`, during)

    const random = seeded(`${seed}`)
    const faults = new Faults({ gateway: home.gateway, daemon: home.daemon, engine }, shop.folder)
    const underFaults = await load('faults', () =>
      hostile.during('underFaults', async () => {
        for (const fault of Array.from({ length: rounds }, () => random.shuffled(faults.all)).flat()) {
          await sleep(random.between(1500, 5000))
          await fault(random.between(500, 3500))
        }
      }),
    )
    await faults.crash('gateway', 0)
    await toolServersUp(home, 1)
    await waitFor('home to answer again', () => homebody.ask('hello'))
    const lost = await lostOf(promised, home, device, anywhere)

    const spells = []
    for (const name of ['calm', 'calmer']) {
      // Memory is compared between the spells, so the first must have warmed up every path.
      const calm = () => Promise.all([sleep(calmSeconds * 1000), hostile.everyKindThrough()])
      const spell = await load(name, () => hostile.during('calm', calm))
      // Counters and records are written after a few seconds.
      await sleep(6000)
      const gateway = await (runtime === 'worker' ? workerMemoryOf : memoryOf)(home.gateway)
      spells.push({ ...spell, gateway, daemon: await memoryOf(home.daemon) })
    }
    const kept = {
      users: promised.users.length,
      conversations: promised.conversations.length,
      cloudTokens: promised.cloudTokens,
    }
    return {
      runtime,
      faults: rounds * faults.all.length,
      underFaults,
      kept,
      lost,
      spells,
      hostile: hostile.outcomes,
      unprovoked: faults.unprovoked(),
      internalErrors: home.log.match(/"code":"internal"/g)?.length ?? 0,
    }
  } finally {
    await Promise.all([home.stop(), engine.kill()])
    shop.remove()
  }
}

async function lostOf({ users, conversations, cloudTokens }, home, device, spender) {
  const people = (await home.admin.json('GET', '/admin/api/users')).data
  const lost = users.filter((id) => !people.some((person) => person.id === id))
  for (const id of conversations) if (!(await device.get(`/app/api/conversations/${id}`)).ok) lost.push(id)
  if (people.find(({ id }) => id === spender.id).today.cloudTokens < cloudTokens) lost.push('cloud spending')
  return lost
}
