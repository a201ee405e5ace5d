// People, switches, budgets, faults and cancels in random order. Each question has an alias of its own as its tag,
// since the list of what left the house holds no prompts.
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'

const STEPS = 120
const ALL = '/app/api/conversations'
const tags = Array.from({ length: STEPS }, (_, n) => `q${n}`)
const isHomeOnlyModel = (n) => n % 9 === 0
const models = Object.fromEntries(
  tags.map((tag, n) => [tag, { model: MODEL, cloud: isHomeOnlyModel(n) ? false : tag }]),
)

const SCRIPTS = {
  answers: 'Here it is.',
  slow: () => sleep(250, 'Here it is, late.'),
  fails: (answer) => answer.refuse(500),
  failsLate: (answer) => sleep(200).then(() => answer.refuse(500)),
  drops: (answer) => answer.die(),
  breaks: (answer) => answer.text('Here it').die(),
  empty: '',
}
const PROVIDER_SCRIPTS = {
  ...SCRIPTS,
  busy: (answer) => answer.refuse(429, 'wait', { 'retry-after-ms': '20' }),
  picky: (answer) => answer.refuse(400, 'Unsupported parameter: stream_options'),
}

const oneOf = (...values) => fc.constantFrom(...values)
const step = fc.record({
  kind: oneOf('whole', 'stream', 'stream', 'web', 'web', 'web', 'person', 'switch'),
  who: fc.nat(3),
  on: oneOf(true, true, true, false),
  atHome: oneOf(...Object.keys(SCRIPTS), 'fails', 'failsLate'),
  inCloud: oneOf(...Object.keys(PROVIDER_SCRIPTS)),
  budget: oneOf('0ms', '40ms', '150ms', '30d'),
  route: oneOf(undefined, undefined, undefined, undefined, 'local', 'cloud'),
  cancelAfterMs: fc.nat(250),
  cancels: oneOf(true, false, false),
  pauseMs: fc.nat(50),
})

/** When a consent was surely absent: from the answer to a "no" until the next "yes" was sent. */
class Consent {
  #refusals = []
  #changes = Promise.resolve()

  change(allows, request) {
    this.#changes = this.#changes.then(async () => {
      const open = this.#refusals.find(({ until }) => until === Infinity)
      if (allows && open) open.until = Date.now()
      await request()
      if (!allows && !open) this.#refusals.push({ from: Date.now(), until: Infinity })
    })
    return this.#changes
  }

  wasAbsentAt(time) {
    return this.#refusals.some(({ from, until }) => from < time && time < until)
  }
}

onEachRuntime({ cloud: true, slots: 3, config: { models } }, (home) => {
  async function member(name, limits) {
    const user = await home().addUser(name, { firstTokenMs: 100, ...limits })
    const device = await signIn(home(), user.id)
    const { conversation } = await device.json('POST', ALL, { action: 'ask', position: 0, model: MODEL, text: 'Hello' })
    const path = `${ALL}/${conversation.id}`
    const ended = () =>
      waitFor('the answer', () => device.json('GET', path).then(({ entries }) => entries.at(-1).end && entries))
    return { user, device, path, ended, person: new Consent(), switch: new Consent(), idle: ended() }
  }

  async function allDepartures(ids) {
    const records = []
    for (let query = ''; query !== undefined; ) {
      const { data, next } = await home().admin.json('GET', `/admin/api/requests?only=cloud${query}`)
      records.push(...data)
      query = next ? `&before=${next}` : undefined
    }
    return records.filter(({ userId }) => ids.includes(userId))
  }

  test.each([1, 2, 3])('what was sent, listed and labelled is the same, and had consent (seed %i)', async (seed) => {
    const { engine, cloud, admin } = home()
    const provider = new URL(cloud.url).host
    const allowances = [1e6, 1e6, 9000, 0]
    const members = await Promise.all(
      allowances.map((cloudTokensPerDay, n) => member(`${seed}-${n}`, { cloudTokensPerDay })),
    )
    const questions = new Map()

    async function askInApi(tag, { kind, budget, route, cancels, cancelAfterMs }, { user }) {
      const headers = {
        'x-hearthgate-budget': budget,
        'x-hearthgate-events': '1',
        ...(route && { 'x-hearthgate-route': route }),
      }
      const signal = cancels ? AbortSignal.timeout(cancelAfterMs) : undefined
      const text = await user
        .chat(`<${tag}>`, { model: tag, stream: kind === 'stream' }, { headers, signal })
        .then((response) => response.text())
        .catch(() => undefined)
      // A caller who has left is told nothing.
      return text?.includes(`"sentTo":["${provider}"]`)
    }

    async function askInWeb(tag, { route, cancels, cancelAfterMs }, { device, path, ended }) {
      const position = (await ended()).length
      const mayGoTo = route === 'local' ? [] : [provider]
      await device.json('POST', path, {
        action: 'ask',
        position,
        model: tag,
        text: `<${tag}>`,
        homeOnly: false,
        mayGoTo,
      })
      if (cancels) await sleep(cancelAfterMs).then(() => device.json('POST', `${path}/stop`))
      return (await ended()).at(-1).report?.sentTo?.includes(provider) ?? false
    }

    const steps = await Array.fromAsync(await fc.sample(fc.noBias(step), { seed, numRuns: STEPS }))
    const work = []
    for (const [n, each] of steps.entries()) {
      const { kind, on } = each
      const [tag, who] = [tags[n], members[each.who]]
      await sleep(each.pauseMs)
      const setPerson = () => admin.json('PATCH', `/admin/api/users/${who.user.id}`, { cloud: on })
      const setSwitch = () => who.device.json('PATCH', who.path, { homeOnly: !on })
      if (kind === 'person' || kind === 'switch') {
        work.push(who[kind].change(on, kind === 'person' ? setPerson : setSwitch))
        continue
      }
      engine.on(`<${tag}>`, SCRIPTS[each.atHome])
      cloud.on(`<${tag}>`, PROVIDER_SCRIPTS[each.inCloud])
      const label = kind === 'web' ? who.idle.then(() => askInWeb(tag, each, who)) : askInApi(tag, each, who)
      if (kind === 'web') who.idle = label
      const question = { n, ...each, who }
      questions.set(tag, question)
      work.push(label.then((isLabelled) => Object.assign(question, { isLabelled })))
    }
    await Promise.all(work)
    const ids = members.map(({ user }) => user.id)
    const isCalm = async () => !(await admin.json('GET', '/admin/api/hosts')).data[0].queue.running.length
    await waitFor(
      'the last requests',
      async () => (await isCalm()) && (await allDepartures(ids)).every(({ totalMs }) => totalMs !== null),
    )
    await sleep(600)

    const records = await allDepartures(ids)
    const departures = records.flatMap((record) => record.departures)
    expect(departures.map(({ model }) => model).sort()).toEqual(cloud.requests.map(({ body }) => body.model).sort())
    const left = new Set(departures.map(({ model }) => model))
    const told = [...questions].filter(([, { isLabelled }]) => isLabelled !== undefined)
    expect(told.map(([tag, { isLabelled }]) => [tag, isLabelled])).toEqual(told.map(([tag]) => [tag, left.has(tag)]))

    const lacksConsent = ({ model, at }) => {
      const { n, kind, route, who } = questions.get(model)
      const isForbidden = isHomeOnlyModel(n) || route === 'local' || who === members[3]
      return isForbidden || who.person.wasAbsentAt(at) || (kind === 'web' && who.switch.wasAbsentAt(at))
    }
    expect(departures.filter(lacksConsent)).toEqual([])
    expect(left.size).toBeGreaterThan(10)
    expect(questions.size - left.size).toBeGreaterThan(10)
  })
})
