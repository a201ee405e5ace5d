import { expect, onTestFinished } from 'vitest'
import { CLOUD_MODEL } from '../support/engine.ts'
import { startHome } from '../support/home.ts'

export const SETTINGS = '/admin/api/settings'
export const soon = (read) => expect.poll(read, { timeout: 15_000 })

/** A home of its own for one test, and what its owner can do. */
export async function ownedHome(options = {}) {
  const home = await startHome(options)
  onTestFinished(() => home.stop())
  const { admin } = home
  const change = (section, name, value, base?) => admin.request('PATCH', SETTINGS, { section, name, value, base })
  const set = (section, name, value) => admin.json('PATCH', SETTINGS, { section, name, value })

  /** A scripted provider that answers with its own name. */
  async function addProvider(name, more = {}) {
    const engine = await home.adopt({ models: [CLOUD_MODEL] })
    const value = { baseUrl: `${engine.url}/v1`, model: CLOUD_MODEL, ...more }
    engine.fallback = name
    await set('cloud', name, { ...value, apiKey: `sk-secret-of-${name}` })
    const turn = (how) =>
      admin.json('POST', `/admin/api/providers/${name}/${how}`, how === 'on' ? { baseUrl: value.baseUrl } : {})
    return { engine, value, turn }
  }

  /** The text of an answer, or the code of its error. */
  async function outcome(fields = {}, client = home.user) {
    const reply = await (await client.chat('Hello', fields)).json()
    return reply.choices?.[0].message.content ?? reply.error.code
  }
  const status = () => admin.json('GET', '/admin/api/status')
  const entry = async (name) => (await admin.json('GET', SETTINGS)).entries.find((each) => each.name === name)
  return { home, change, set, addProvider, outcome, status, entry }
}
