import { describe, expect, test } from 'vitest'
import { onEachRuntime } from '../support/each-runtime.ts'
import { SDKS } from './sdks.ts'

onEachRuntime({}, (home) => {
  describe.each(Object.entries(SDKS))('through %s', (_, connect) => {
    const sdk = () => connect(home().user)

    test('text, after a wait long enough for keep-alives', async () => {
      home().engine.on('hello', async (answer) => {
        await new Promise((resume) => setTimeout(resume, 1200))
        await answer.reasoning('Hm.').pace(['Grüß ', '"dich"', ' 👋'], 50)
      })
      expect(await sdk().ask('hello')).toEqual({ text: 'Grüß "dich" 👋', calls: [] })
    })

    test('tools over two turns', async () => {
      const { engine } = home()
      engine.on(
        'weather',
        (answer) => answer.text('Looking.').call('forecast', { city: 'Oslo' }).call('forecast', { city: 'Rome' }),
        'Sunny.',
      )
      const talk = sdk()
      expect(await talk.ask('weather')).toEqual({ text: 'Looking.', calls: [{ city: 'Oslo' }, { city: 'Rome' }] })
      expect((await talk.answer(['3 °C', '19 °C'])).text).toBe('Sunny.')
      const [, asked, ...results] = engine.seen('weather').at(-1).body.messages
      expect(results).toMatchObject(
        asked.tool_calls.map(({ id }, n) => ({ role: 'tool', tool_call_id: id, content: ['3 °C', '19 °C'][n] })),
      )
      expect(asked.tool_calls.map((call) => JSON.parse(call.function.arguments).city)).toEqual(['Oslo', 'Rome'])
    })

    test('repair', async () => {
      home().engine.on(
        'leak',
        `<tool_call>{'name': 'forecast', 'arguments': {'city': 'Oslo', 'days': '2'}}</tool_call>`,
      )
      expect(await sdk().ask('leak')).toEqual({ text: '', calls: [{ city: 'Oslo', days: 2 }] })
    })

    test('an error in mid-stream', async () => {
      home().engine.on('break', (answer) =>
        answer
          .text('Half')
          .chunk({ error: { message: 'out of memory' } })
          .cutShort(),
      )
      await expect(sdk().ask('break')).rejects.toMatchObject({ message: expect.stringContaining('out of memory') })
    })

    test('cancel', async () => {
      home().engine.on('endless', (answer) => answer.pace(Array(1000).fill('la '), 20))
      const stop = new AbortController()
      await sdk()
        .ask('endless', stop.signal, () => stop.abort())
        .catch(() => {})
      const [request] = home().engine.seen('endless')
      await request.closed
      expect(request.cancelled).toBe(true)
    })
  })
})
