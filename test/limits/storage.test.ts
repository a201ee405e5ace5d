import { globSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { signIn } from '../support/device.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { MODEL } from '../support/engine.ts'
import { waitFor } from '../support/wait.ts'
import { outcomeOf, refused, SERVED } from './requests.ts'

const ALL = '/app/api/conversations'
const DEFAULTS = {
  node: { bytes: 5e9, label: '5.0 GB', file: 'hearthgate.db' },
  worker: { bytes: 250e6, label: '250 MB', file: '**/*Household/????????????????*.sqlite' },
}

onEachRuntime({}, (home) => {
  test("without a setting, a person may store the runtime's default", { timeout: 120_000 }, async () => {
    const { gateway, host, user, dataDir, runtime } = home()
    const { bytes, label, file } = DEFAULTS[runtime]
    const device = await signIn(home(), user.id)
    const ask = (length) => device.post(ALL, { action: 'ask', position: 0, model: MODEL, text: 'x'.repeat(length) })
    const { conversation } = await (await ask(1)).json()
    await waitFor('the answer', async () => (await device.json('GET', `${ALL}/${conversation.id}`)).entries[1].end)

    // Storing so much would take minutes, so the conversation's noted size is raised instead.
    await gateway.kill()
    const db = new DatabaseSync(join(dataDir, globSync(file, { cwd: dataDir })[0]))
    db.prepare('UPDATE conversations SET bytes = ?').run(bytes - 10_000)
    db.close()
    await gateway.start()
    await host.online()

    expect(await outcomeOf(ask(6000))).toEqual(refused(409, `Your conversations take your ${label}`))
    expect(await outcomeOf(ask(4000))).toEqual(SERVED)
  })
})
