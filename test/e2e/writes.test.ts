import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { type Client, streamed, WITH_EVENTS } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { FORECAST } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'

const cell = (name) => (answer) => answer.call('write_cell', { cell: name })
const file =
  (path, content = 'x') =>
  (answer) =>
    answer.call('write_file', { path, content })
const says = (role) => (content) => ({ role, content })
const [question, answer] = [says('user'), says('assistant')]

describe.each(RUNTIMES)('on %s', (runtime) => {
  const shop = toolFolder()
  const home = useHome({
    runtime,
    config: {
      timeZone: 'Pacific/Auckland',
      assistants: {
        clerk: { model, system: 'You are a clerk.', tools: ['office', 'files'] },
        reader: { model, tools: ['files/read_*'] },
      },
      approvals: { rules: { 'office/write_cell': 'allow' } },
    },
    daemon: { mcpServers: { files: shop.files, office: shop.office } },
  })
  let user: Client
  let people = 0
  beforeEach(async () => {
    await toolServersUp(home(), 2)
    shop.forget()
    user = await home().addUser(`member ${++people}`, { tools: ['files', 'office'] })
  })
  afterAll(shop.remove)

  async function ask(scripts, fields = {}, init = {}, who = user) {
    home().engine.on('job', ...scripts)
    const { choices, hearthgate, error } = await (await who.chat('job', { model: 'clerk', ...fields }, init)).json()
    const { content: text, tool_calls: calls } = choices?.[0].message ?? {}
    return { text, calls, error, ...hearthgate, outcomes: hearthgate?.writes?.map(({ outcome }) => outcome) }
  }
  const approvals = () => user.json('GET', '/v1/approvals')
  const decide = async (decision) => user.json('POST', `/v1/approvals/${(await approvals()).data[0].id}`, { decision })
  const lastRequest = () => home().engine.seen('job').at(-1)

  describe('a receipt', () => {
    test('contradicts a claim with no write behind it, and is taken out of the history', async () => {
      const { text, writes } = await ask(['保存しました。'])
      expect([text, writes]).toEqual(['保存しました。\n\n[hearthgate] Nothing was changed.', []])
      await ask(['Yes.'], { messages: [question('job'), answer(text), question('Sure?')] })
      expect(lastRequest().prompt).not.toContain('hearthgate')
    })

    test('names each write with its target, when one of two has failed', async () => {
      const { text, writes } = await ask([cell('`?\n`'), cell('A1'), 'Both are saved!'])
      expect(writes).toEqual([
        { tool: 'write_cell', target: '`? `', outcome: 'failed' },
        { tool: 'write_cell', target: 'A1', outcome: 'done' },
      ])
      expect(text).toBe("Both are saved!\n\n[hearthgate] Failed: `write_cell '? '`. Done: `write_cell A1`.")
    })

    test('has no line in JSON, nor for an assistant that only reads', async () => {
      const json = await ask([cell('A1'), '{"ok":true}'], { response_format: { type: 'json_object' } })
      expect([json.text, json.outcomes]).toEqual(['{"ok":true}', ['done']])
      expect(await ask(['Read.'], { model: 'reader' })).toMatchObject({ text: 'Read.', writes: [], readOnly: true })
    })

    test('comes with the error of an answer that broke after a write', async () => {
      const { error, outcomes } = await ask([cell('A1'), (reply) => reply.refuse(500)])
      expect([error.message, outcomes]).toEqual([expect.stringContaining('Done: `write_cell A1`.'), ['done']])
    })

    test('tells a member without a grant whom to ask, and so is the model told', async () => {
      await home().addUser('Mum', { owner: true })
      const { text } = await ask(['Saved.'], {}, {}, await home().addUser('Tom', { tools: ['office'] }))
      expect(text).toContain("Nothing was changed. You may not use this assistant's tools from files: ask Mum.")
      expect(lastRequest().body.messages[0].content).toMatch(/may not use your tools from files.*Mum can allow it/)
    })
  })

  describe('a write runs once', () => {
    test('though other answers come between the tries, and the retry is told of it', async () => {
      await ask([cell('A1'), (reply) => reply.refuse(500)])
      await ask(['Hello.'], { messages: [question('Another job')] })
      expect((await ask(['It is written.'])).outcomes).toEqual(['done_earlier'])
      expect(lastRequest().body.messages.at(-1).content).toContain('already been run')
      expect([(await ask([cell('A1'), 'Again.'])).outcomes, shop.calls().length]).toEqual([['done'], 2])
    })

    test("but another conversation's same call is no retry", async () => {
      await ask([cell('A1'), (reply) => reply.refuse(500)])
      expect((await ask([cell('A1'), 'Done.'], { messages: [question('A new job')] })).outcomes).toEqual(['done'])
    })

    test('for a client that gave up on a whole reply', async () => {
      const left = new AbortController()
      const tooLate = () => sleep(300, 'Done.', left.abort())
      await ask([cell('A1'), tooLate], {}, { signal: left.signal }).catch(() => {})
      await lastRequest().closed
      await sleep(1000)
      expect([(await ask([cell('A1'), 'Done.'])).outcomes, shop.calls()]).toEqual([['done_earlier'], ['write_cell']])
    })

    test('for each Idempotency-Key, even after a whole answer', async () => {
      const outcomes = []
      for (const key of ['one', 'one', 'two'])
        outcomes.push(...(await ask([cell('A1'), 'Done.'], {}, { headers: { 'idempotency-key': key } })).outcomes)
      expect([outcomes, shop.calls().length]).toEqual([['done', 'done_earlier', 'done'], 2])
    })

    test('unless another came between, or the model only says its calls again', async () => {
      expect((await ask([cell('A1'), cell('A1'), cell('B1'), cell('A1'), 'Done.'])).writes).toHaveLength(3)
      const both = (reply) =>
        reply.call('write_cell', { cell: 'C1' }).call('write_cell', { cell: 'D1' }).call('write_cell', { cell: '?' })
      expect((await ask([both, both, cell('C1'), 'Done.'])).outcomes).toEqual(['done', 'done', 'failed'])
    })

    test("and the client's own call beside it reaches the client, whose next round keeps the receipt", async () => {
      const both = (reply) => reply.call('write_cell', { cell: 'A1' }).call('forecast', { city: 'Oslo' })
      const { calls, text } = await ask([both], { tools: [FORECAST] })
      expect([calls.map((call) => call.function.name), text]).toEqual([['forecast'], null])
      const result = { role: 'tool', tool_call_id: calls[0].id, content: 'Rain.' }
      const messages = [question('job'), { role: 'assistant', tool_calls: calls }, result]
      expect((await ask(['Noted.'], { tools: [FORECAST], messages })).outcomes).toEqual(['done_earlier'])
    })
  })

  describe('an approval', () => {
    test.each(['once', 'always'])(
      'for %s is run when its own conversation goes on, with the calls after it',
      async (decision) => {
        const path = `${decision}.txt`
        const three = (reply) =>
          reply
            .call('write_cell', { cell: 'A1' })
            .call('write_file', { path, content: 'x' })
            .call('write_cell', { cell: 'B1' })
        const { text, outcomes } = await ask([three])
        expect(outcomes).toEqual(['done', 'waiting', 'waiting'])
        await decide(decision)
        expect((await approvals()).unused).toMatchObject([{ title: 'Write File', target: path }])
        expect((await ask(['Ha.'], { messages: [question('A joke about a job')] })).writes).toEqual([])
        expect((await ask(['A title'], { messages: [question('### Task:\nName this job')] })).writes).toEqual([])
        expect(lastRequest().body.tools).toBeUndefined()

        const messages = [question('job'), answer(text), question([{ type: 'text', text: 'Go on' }])]
        expect((await ask([cell('A1'), 'Done.'], { messages })).outcomes).toEqual(['done_earlier', 'done', 'done'])
        expect([readFileSync(join(shop.folder, path), 'utf8'), shop.calls().length]).toEqual(['x', 2])
      },
    )

    test('for each of on, off and on leaves it on', async () => {
      const lamp = (reply, { body }) => {
        const state = ['on', 'off', 'on'][body.messages.filter(({ role }) => role === 'tool').length]
        return state ? file('lamp', state)(reply) : 'It is on.'
      }
      while ((await ask([lamp])).outcomes.includes('waiting')) await decide('once')
      expect(readFileSync(join(shop.folder, 'lamp'), 'utf8')).toBe('on')
    })

    test('that was denied is in the audit log, and refuses no fresh request', async () => {
      const path = `${'deep/'.repeat(10)}b.txt`
      await ask([file(path, 'long '.repeat(2000))])
      await decide('deny')
      const [logged] = (await home().admin.json('GET', '/admin/api/tool-runs')).data
      expect(logged).toMatchObject({ target: path, consent: 'denied', outcome: 'not_run' })
      const again = (content) => ask([file(path, 'long '.repeat(2000)), 'Done!'], { messages: [question(content)] })
      expect((await again('A fresh job')).outcomes).toEqual(['waiting'])
      expect((await again('job')).text).toContain('Nothing was changed. Not allowed: `write_file deep/')
    })

    test('for always is one row, however often it is given, and withdrawing it ends it', async () => {
      for (const name of ['c', 'd']) await ask([file(name)], { messages: [question(`job ${name}`)] })
      for (const _ of 'cd') await decide('always')
      const { always } = await approvals()
      expect(always).toHaveLength(1)
      await user.json('DELETE', `/v1/approvals/${always[0].id}`)
      expect((await ask([file('e')])).outcomes).toEqual(['waiting'])
    })

    test('that was spent is asked for again after a restore', async () => {
      const backup = join(home().folder, 'backup.gz')
      await ask([file('f.txt', 'first')])
      await decide('once')
      await home().cli(['backup', backup])
      await ask([file('f.txt', 'first'), 'Done.'])
      expect(readFileSync(join(shop.folder, 'f.txt'), 'utf8')).toBe('first')
      await home().cli(['restore', backup, '--yes'])
      await toolServersUp(home(), 2)
      expect((await ask([file('f.txt', 'first'), 'Done.'])).outcomes).toEqual(['waiting'])
    })

    test.runIf(runtime === 'node')("that a client waits for doesn't hold up a shutdown", async () => {
      home().engine.on('job', file('g.txt'))
      const waiting = streamed(user, 'job', { model: 'clerk' }, WITH_EVENTS)
      await waitFor('the approval', async () => (await approvals()).data.length)
      await home().gateway.restart('SIGTERM')
      expect(await waiting).toMatchObject({ finish: 'stop', report: { writes: [{ outcome: 'waiting' }] } })
    })
  })

  test("the date and the person's name go with the first question, so that the prompt's start stays the same", async () => {
    const weekday = () => new Date().toLocaleDateString('en', { weekday: 'long', timeZone: 'Pacific/Auckland' })
    const before = weekday()
    await ask(['Hi.'], { messages: [question('job'), answer('Yes?'), question('More')] })
    const note = RegExp(
      `^\\[Today is (${before}|${weekday()}).* 20\\d\\d\\. The user's name is member ${people}\\.\\]\\s+job$`,
    )
    expect(lastRequest().body.messages.map(({ content }) => content)).toEqual([
      'You are a clerk.',
      expect.stringMatching(note),
      'Yes?',
      'More',
    ])
  })
})
