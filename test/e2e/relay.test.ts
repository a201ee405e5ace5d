import { expect, test } from 'vitest'
import { asking, Client, streamed, WITH_EVENTS } from '../support/client.ts'
import { onEachRuntime } from '../support/each-runtime.ts'
import { EMBEDDER, embeddingOf, MODEL } from '../support/engine.ts'
import { FORECAST } from '../support/tools.ts'
import { waitFor } from '../support/wait.ts'

onEachRuntime({ slots: 2, config: { models: { quick: { model: MODEL } } } }, (home) => {
  test('a whole reply has its text, reasoning, usage and route', async () => {
    home().engine.on('hello', (answer) => answer.reasoning('Hm.').text('Hej', ' 👋'))
    const { data, response } = await home()
      .user.openai.chat.completions.create({ ...asking('hello'), model: 'quick', top_k: 3, n_ctx: 9 })
      .withResponse()
    expect(data).toMatchObject({
      model: 'quick',
      choices: [{ message: { content: 'Hej 👋', reasoning_content: 'Hm.' }, finish_reason: 'stop' }],
      usage: { completion_tokens: 3 },
      hearthgate: { route: 'local', reason: null, repairs: [], shed: 0 },
    })
    expect(response.headers.get('x-hearthgate-route')).toBe('local')
    const [{ body }] = home().engine.seen('hello')
    expect([body.model, body.top_k, body.n_ctx]).toEqual([MODEL, 3, undefined])
  })

  test.each([
    '"é": "😀", "messages": [{"role": "user", "content": "right"}], "東": {"messages": [1]}, "y": ["messages", []]',
    '"messages": [{"role": "user", "content": "wrong"}], "messages": [{"role": "user", "content": "right"}]',
    '"messages": [{"role": "user", "content": "wrong"}], "m\\u0065ssages": [{"role": "user", "content": "right"}]',
    '"messages": [{"role": "user", "content": "right", "name": null, "tool_calls": []}]',
  ])('the engine gets the messages that were checked: %s', async (members) => {
    await home().user.post('/v1/chat/completions', `{"model": "${MODEL}", ${members}}`)
    expect(home().engine.requests[0].body.messages).toEqual([{ role: 'user', content: 'right' }])
  })

  test('a bad call is asked again, unless a header turns the guard off', async () => {
    const bad = (answer) => answer.call('forecast', { days: 1 })
    home().engine.on('rain', bad, (answer) => answer.call('forecast', { city: 'Bergen' }), bad)
    const ask = async (headers) =>
      (await (await home().user.chat('rain', { tools: [FORECAST] }, { headers })).json()).choices[0].message
        .tool_calls[0]
    expect((await ask({})).function.arguments).toBe('{"city":"Bergen"}')
    expect(home().engine.seen('city is missing')).toHaveLength(1)
    expect((await ask({ 'x-hearthgate-guard': 'off' })).function.arguments).toBe('{"days":1}')
  })

  test('embeddings keep their order, and one bad input fails only its own request', async () => {
    const { user, engine } = home()
    engine.on('poison', (answer) => answer.refuse(400, 'bad input'))
    const input = Array.from({ length: 200 }, (_, n) => `text ${n}`)
    const embed = (input, format) => user.openai.embeddings.create({ model: EMBEDDER, input, encoding_format: format })
    const [packed, floats, poisoned, small] = await Promise.allSettled([
      embed(input),
      embed(input, 'float'),
      embed(['poison']),
      embed(['fine']),
    ])
    for (const { value } of [packed, floats])
      expect(value.data.map((row) => row.embedding)).toEqual(input.map(embeddingOf))
    expect([poisoned.reason.status, small.value.data[0].embedding]).toEqual([400, embeddingOf('fine')])
  })

  test('a waiting stream is told its place, slots hold, and chat goes before titles', async () => {
    const { user, engine, admin } = home()
    const gates = [Promise.withResolvers(), Promise.withResolvers()]
    engine.on(
      'busy',
      () => gates[0].promise.then(() => 'ok'),
      () => gates[1].promise.then(() => 'ok'),
    )
    const busy = [user.ask('busy'), user.ask('busy')]
    const waiting = async (count) =>
      waitFor(
        'the queue',
        async () => (await admin.json('GET', '/admin/api/hosts')).data[0].queue.waiting.length === count,
      )
    await waitFor('both slots', () => engine.active === 2)
    const title = user.ask('### Task: a title')
    await waiting(1)
    const chat = streamed(user, 'a chat', {}, WITH_EVENTS)
    await waiting(2)
    gates[0].resolve()
    expect((await chat).statuses[0]).toEqual({ state: 'queued', place: 1 })
    await title
    gates[1].resolve()
    await Promise.all(busy)
    expect(engine.requests.slice(2).map(({ prompt }) => prompt)).toEqual(['a chat', '### Task: a title'])
    expect(engine.mostActive).toBe(2)
  })

  test('a broken answer never looks finished', async () => {
    home().engine.on('break', (answer) => answer.text('Half').cutShort())
    expect(await streamed(home().user, 'break')).toMatchObject({
      text: 'Half',
      finish: undefined,
      error: { code: 'incomplete' },
    })
    expect((await home().user.chat('break')).status).toBe(502)
  })

  test('a reader that takes nothing pauses the engine, and holds up nobody else', async () => {
    const { user, engine } = home()
    let sent = 0
    function* endless() {
      for (; ; sent++) yield 'x'.repeat(10_000)
    }
    engine.on('flood', (answer) => answer.pace(endless()))
    const response = await user.chat('flood', { stream: true })
    let before = -1
    await waitFor('the engine to pause', async () => {
      before = sent
      expect(await user.ask('meanwhile')).toBe('ok')
      await new Promise((resume) => setTimeout(resume, 500))
      return sent === before
    })
    expect(sent * 10_000).toBeLessThan(100_000_000)
    await response.body.cancel()
    await engine.seen('flood')[0].closed
  })

  test.each([
    [{ messages: [] }, 400, /messages/],
    [{ messages: [{ role: 'robot', content: 'x' }] }, 400, /messages.0.role/],
    [{ model: 'absent' }, 404, /absent/],
    [{ n: 2 }, 400, /^n:/],
    [{ tool_choice: 'required' }, 400, /tool_choice/],
    [
      {
        messages: [
          { role: 'user', content: [{ type: 'image_url', image_url: { url: 'https://pictures.example/a.png' } }] },
        ],
      },
      400,
      /data: URLs/,
    ],
    [{ deep: JSON.parse(`${'['.repeat(70)}${']'.repeat(70)}`) }, 400, /nested/],
  ])('refuses %j', async (fields, status, message) => {
    const response = await home().user.chat('hi', fields)
    expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(message)])
    expect(home().engine.requests).toEqual([])
  })

  test('probes need no key, and models do', async () => {
    const { url } = home()
    for (const [method, path] of [
      ['GET', '/healthz'],
      ['GET', '/'],
      ['HEAD', '/'],
    ])
      expect((await fetch(url + path, { method })).status).toBe(200)
    await expect(new Client(url, 'wrong').openai.models.list()).rejects.toMatchObject({ status: 401 })
  })
})
