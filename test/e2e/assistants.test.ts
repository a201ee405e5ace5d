import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { type Client, streamed, WITH_EVENTS } from '../support/client.ts'
import { useHome } from '../support/each-runtime.ts'
import { MODEL as model } from '../support/engine.ts'
import { RUNTIMES } from '../support/home.ts'
import { officialServer, toolFolder, toolServersUp } from '../support/tool-servers.ts'
import { waitFor } from '../support/wait.ts'

const calling =
  (name, input = {}) =>
  (answer) =>
    answer.call(name, input)

describe.each(RUNTIMES)('on %s', (runtime) => {
  const shop = toolFolder()
  const everything = {
    command: process.execPath,
    args: [officialServer('everything')],
    env: { GIVEN: 'yes' },
    timeout: '3s',
    cloud: true,
  }
  const assistants = {
    librarian: { model, system: 'You keep the files.', temperature: 0.1, tools: ['files'] },
    clerk: { model, tools: ['office'] },
    accountant: {
      model,
      tools: ['office'],
      maxRounds: 8,
      done: { steps: ['write_*', 'save_*'], changed: join(shop.folder, 'out') },
    },
    explorer: { model, tools: ['everything'] },
    twins: { model, tools: ['office/echo', 'everything/echo', 'office/crash'] },
  }
  const rules = {
    'office/write_cell': 'allow',
    'office/save_*': 'allow',
    everything: 'allow',
    'files/move_file': 'deny',
  }
  const home = useHome({
    runtime,
    cloud: true,
    env: { DAEMON_SECRET: 'hush', SSL_CERT_FILE: '/etc/ssl/certs/ca-certificates.crt' },
    config: { assistants, approvals: { rules }, budget: { turn: '1s', firstToken: '20s' } },
    daemon: { mcpServers: { files: shop.files, office: shop.office, everything } },
  })
  let user: Client
  let people = 0
  beforeEach(async () => {
    await toolServersUp(home(), 3)
    shop.forget()
    user = await home().addUser(`member ${++people}`, { tools: ['files', 'office', 'everything'] })
  })
  afterAll(shop.remove)
  /** The closing line is set apart as `receipt`. */
  async function ask(assistant, ...scripts) {
    home().engine.on('job', ...scripts)
    const answer = await streamed(user, 'job', { model: assistant })
    const [text, receipt] = answer.text.split('\n\n[hearthgate] ')
    return { ...answer, text, receipt }
  }
  const results = () =>
    home()
      .engine.seen('job')
      .at(-1)
      .body.messages.filter(({ role }) => role === 'tool')
      .map(({ content }) => content)
  const offered = async (name, who = user) =>
    (await who.json('GET', `/v1/tools?model=${name}`)).data.map((tool) => tool.name)
  const pending = async () => (await user.json('GET', '/v1/approvals')).data
  const decide = async (decision) => user.json('POST', `/v1/approvals/${(await pending())[0].id}`, { decision })

  describe('the loop', () => {
    test("reads a file with the assistant's own prompt and settings", async () => {
      writeFileSync(join(shop.folder, 'wifi.txt'), 'The password is teapot.')
      const answer = await ask(
        'librarian',
        (each) => each.text('Looking.').call('read_text_file', { path: 'wifi.txt' }),
        'It is teapot.',
      )
      expect([answer.text, answer.finish, results()]).toEqual([
        'Looking.\n\nIt is teapot.',
        'stop',
        ['The password is teapot.'],
      ])
      expect(home().engine.seen('job')[0].body).toMatchObject({
        temperature: 0.1,
        messages: [{ content: 'You keep the files.' }, {}],
      })
    })

    test('refuses a path outside the roots, by link too', async () => {
      symlinkSync(home().configFile, join(shop.folder, 'link'))
      await ask(
        'librarian',
        (each) => each.call('read_text_file', { path: home().configFile }).call('read_text_file', { path: 'link' }),
        'No.',
      )
      expect(results()).toEqual([
        expect.stringMatching(/^Error: .* outside the allowed folders/),
        expect.stringMatching(/^Error: link is outside/),
      ])
    })

    test('offers only what is granted, narrowed and not denied, under distinct names', async () => {
      expect(await offered('twins')).toEqual(['crash', 'office__echo', 'everything__echo'])
      expect(await offered('librarian')).not.toContain('move_file')
      expect(await offered('librarian', home().user)).toEqual([])
    })

    test('runs reads in parallel, and a repeated call once', async () => {
      const round = (each) => each.call('meet', { who: 'a' }).call('meet', { who: 'b' }).call('meet', { who: 'a' })
      const answer = await ask('clerk', (each, { body }) => (body.tool_choice === 'none' ? 'They met.' : round(each)))
      expect([answer.text, shop.calls(), results().slice(0, 2)]).toEqual([
        'They met.',
        ['meet', 'meet'],
        ['met a', 'met b'],
      ])
    })

    test('gives a server a minimal environment, and stops waiting for a slow one', async () => {
      home().cloud.on('job', 'Done afar.')
      const answer = await ask('explorer', (each) =>
        each.call('get-env').call('trigger-long-running-operation', { duration: 30 }),
      )
      // By now the turn's budget has run out, and this server's results may leave.
      expect(answer).toMatchObject({ text: 'Done afar.', report: { route: 'cloud', reason: 'turn' } })
      const [env, slow] = home().cloud.seen('job')[0].body.messages.slice(-2)
      expect([
        /GIVEN/.test(env.content) && /SSL_CERT_FILE/.test(env.content),
        env.content.includes('hush'),
        slow.content,
      ]).toEqual([true, false, expect.stringContaining('within 3 s')])
    })

    test('outlives a crashed server, and follows a changing list', async () => {
      await ask('clerk', calling('crash'), 'It broke.')
      expect(results()[0]).toMatch(/^Error: The tool server stopped/)
      await toolServersUp(home(), 3)
      await ask('clerk', calling('grow'), 'Grown.')
      await waitFor('the new tool', async () => (await offered('clerk')).includes('grown'))
    })
  })

  describe('a false "done"', () => {
    test('after an empty save is kept from the user, and sent back', async () => {
      const script = [
        calling('write_cell', { cell: '?' }),
        calling('save_book'),
        'All done!',
        calling('write_cell', { cell: 'A1' }),
        'Done now!',
        calling('save_book'),
        'Saved.',
      ]
      expect(await ask('accountant', ...script)).toMatchObject({ text: 'Saved.', report: { repairs: ['sent_back'] } })
      expect(readFileSync(join(shop.folder, 'out/book.txt'), 'utf8')).toBe('A1')
    })

    test('is reported if it stays false', async () => {
      expect((await ask('accountant', calling('save_book'), 'Done!')).text).toMatch(
        /not finished: no call of write_\* has succeeded\.$/,
      )
    })

    test('is caught with no setting too, when a write failed', async () => {
      expect((await ask('clerk', calling('write_cell', { cell: '?' }), 'Done!')).text).toMatch(
        /not finished: write_cell failed and was not redone/,
      )
      expect(home().engine.seen('You are not finished')).toHaveLength(1)
    })
  })

  describe('approvals', () => {
    const write =
      (path) =>
      (each, { prompt }) =>
        /Successfully|declined/.test(prompt) ? 'Finished.' : each.call('write_file', { path, content: 'x' })
    const exists = (path) => existsSync(join(shop.folder, path))

    test('outlast a restart, hold for these arguments, and are used up', { timeout: 120_000 }, async () => {
      expect((await ask('librarian', write('a.txt'))).text).toContain(`${home().url}/approvals#`)
      expect(await pending()).toMatchObject([{ tool: 'write_file', arguments: { path: 'a.txt', content: 'x' } }])
      await decide('once')
      await home().gateway.restart()
      await toolServersUp(home(), 3)
      home().engine.on('job', write('other.txt'))
      expect(await user.ask('another job', { model: 'librarian' })).toMatch(/awaits your approval/)
      expect((await ask('librarian', write('a.txt'))).text).toBe('Finished.')
      expect((await ask('librarian', write('a.txt'))).text).toMatch(/awaits your approval/)
      expect([exists('a.txt'), exists('other.txt')]).toEqual([true, false])
      expect((await home().admin.json('GET', '/admin/api/tool-runs')).data[0]).toMatchObject({
        tool: 'write_file',
        consent: 'once',
        outcome: 'ok',
      })
    })

    test('are answered while a client waits: deny, then always', async () => {
      async function interactive(path, decision) {
        home().engine.on('job', write(path))
        const onChunk = ({ hearthgate }) => hearthgate?.status?.state === 'approval' && decide(decision)
        return (await streamed(user, 'job', { model: 'librarian' }, WITH_EVENTS, onChunk)).statuses.filter(
          ({ state }) => state === 'approval',
        ).length
      }
      expect([
        await interactive('b.txt', 'deny'),
        await interactive('c.txt', 'always'),
        await interactive('d.txt', 'deny'),
      ]).toEqual([1, 1, 0])
      expect(['b.txt', 'c.txt', 'd.txt'].map(exists)).toEqual([false, true, true])
    })

    test("a client's retry of a broken answer does not write again, though a new request does", async () => {
      const cell = calling('write_cell', { cell: 'B2' })
      expect((await ask('clerk', cell, (each) => each.refuse(500))).error).toBeDefined()
      await ask('clerk', cell, 'Written.')
      expect(shop.calls()).toEqual(['write_cell'])
      await ask('clerk', cell, 'Written.')
      expect([shop.calls(), home().cloud.requests]).toEqual([['write_cell', 'write_cell'], []])
    })

    test('a daemon lost in mid-write leaves an unknown outcome, which is told and not redone', async () => {
      const slow = calling('write_slowly', { text: 'x' })
      await ask('clerk', slow)
      await decide('always')
      const broken = ask('clerk', slow)
      await waitFor('the write', () => shop.calls().length)
      await home().daemon.restart()
      expect((await broken).error.message).toMatch(/Not known whether it took effect.*write_slowly/)
      await toolServersUp(home(), 3)
      expect((await ask('clerk', slow, 'Done!')).receipt).toMatch(/^Not known whether it took effect.*write_slowly/)
      expect(shop.calls()).toEqual(['write_slowly'])
    })
  })
})
