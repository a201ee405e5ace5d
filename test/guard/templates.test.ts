import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { engineFault } from '../../daemon/engines/errors.ts'
import { inTemplateShape } from '../../gateway/policies/fit/template.ts'
import { Fault } from '../../shared/faults.ts'
import { guarded, native } from './harness.ts'
import { BOOKING, DIALECTS } from './samples.ts'

const say = (role, content) => ({ role, content })
const CALLING = {
  role: 'assistant',
  content: '',
  tool_calls: [{ id: 'a', type: 'function', function: { name: 'water_plants', arguments: '{}' } }],
}
const RESULT = { role: 'tool', tool_call_id: 'a', content: 'Wet.' }

/** A template that raises what `objection` returns. */
const strict = (objection) => [
  (chat) => (objection(chat) ? engineFault(`Jinja Exception: ${objection(chat)}`, 500) : 'ok'),
]
const hasLateSystem = ({ messages }) => messages.some(({ role }, at) => at > 0 && role === 'system')
const repeatsRole = ({ messages }) => messages.some(({ role }, at) => role === messages[at - 1]?.role)

describe('a strict template', () => {
  const messages = [say('system', 'A'), say('system', 'B'), say('user', 'C'), say('system', 'D')]

  test.each([
    ['System message must be at the beginning.', hasLateSystem, ['system', 'user', 'user']],
    ['Conversation roles must alternate', repeatsRole, ['system', 'user']],
    ['System role not supported', (chat) => chat.messages[0].role === 'system', ['user', 'user', 'user', 'user']],
  ])('that says "%s" refuses only the first request, and loses nothing', async (words, objects, roles) => {
    const template = strict((chat) => objects(chat) && words)
    const { profile, text } = await guarded(template, { messages })
    const { requests } = await guarded(template, { messages, abilities: profile })
    expect([text, requests.length, requests[0].messages.map(({ role }) => role)]).toEqual(['ok', 1, roles])
    expect(requests[0].messages.map(({ content }) => content).join('\n')).toMatch(/A\n.*B\n.*C\n.*D\n/s)
  })

  test('that does not say why is served by a guess, which holds for that request alone', async () => {
    const { text, profile } = await guarded(
      strict((chat) => hasLateSystem(chat) && 'Das geht so nicht.'),
      { messages },
    )
    expect([text, profile.systemMessages]).toEqual(['ok', undefined])
  })

  test('gets a late system message with its image, and after the results that it stood among', () => {
    const image = { type: 'image_url', image_url: { url: 'data:,' } }
    const shaped = inTemplateShape([say('user', 'A'), CALLING, say('system', [image]), RESULT], {
      systemMessages: 'first',
    })
    expect(shaped.slice(1)).toMatchObject([CALLING, RESULT, { role: 'user', content: expect.arrayContaining([image]) }])
  })

  test('is not seen in an error that quotes the prompt', () => {
    for (const words of ['is my phone system down', 'one system', 'thinking level'])
      expect(engineFault(`1 validation error: {'input': '${words}'}`, 400).code).toBe('bad_request')
  })

  test('teaches nothing by a request that it refuses in every shape', async () => {
    const learnt = []
    await expect(
      guarded(
        strict(() => 'No.'),
        { messages, onLearn: (found) => learnt.push(found) },
      ),
    ).rejects.toThrow(/No\./)
    expect(learnt).toEqual([])
  })

  test('gets the nearest level of thinking that it takes', async () => {
    const template = strict(({ think }) => think === 'high' && 'Unexpected reasoning effort high.')
    const { profile, requests } = await guarded(template, { think: 'high' })
    expect(requests.map(({ think }) => think)).toEqual(['high', 'xhigh'])
    const levelFor = async (think, abilities) => (await guarded(['ok'], { think, abilities })).requests[0].think
    expect([await levelFor('max', profile), await levelFor('minimal', profile), await levelFor('xhigh', {})]).toEqual([
      'xhigh',
      'low',
      'high',
    ])
  })
})

test('any history can be made to alternate, and a longer one keeps the start of its shape', () => {
  const turn = fc.constantFrom([say('system', 's')], [say('user', 'u')], [say('assistant', 'a')], [CALLING, RESULT])
  const rules = { alternates: true }
  const property = fc.property(fc.array(turn, { minLength: 1 }), turn, (turns, next) => {
    const shaped = inTemplateShape(turns.flat(), rules)
    expect(shaped.map(({ role }) => role[0]).join('')).toMatch(/^s?(u(at)*(a|$))*$/)
    expect(inTemplateShape([...turns.flat(), ...next], rules).slice(0, shaped.length - 1)).toEqual(shaped.slice(0, -1))
    expect(inTemplateShape(shaped, rules)).toBe(shaped)
  })
  return fc.assert(property, { seed: 16, numRuns: 500 })
})

test('a template that drops earlier calls gets them as text', async () => {
  const { requests } = await guarded(['ok'], {
    messages: [say('user', 'Water.'), CALLING, RESULT],
    abilities: { showsCalls: false },
  })
  expect(requests[0].messages.slice(1)).toEqual([
    say('assistant', '<tool_call>{"name": "water_plants", "arguments": {}}</tool_call>'),
    RESULT,
  ])
})

test('tools of which the engine can make no grammar go into the prompt', async () => {
  const refusing = (chat) =>
    chat.tools || chat.format ? new Fault('unsupported', 'grammar', { param: 'format' }) : DIALECTS.Hermes
  const reply = await guarded([refusing], { abilities: { grammar: true } })
  expect([reply.calls, reply.requests.length, reply.profile.tools]).toEqual([BOOKING, 2, true])
})

describe('an agent that compacts', () => {
  const file = { ...RESULT, content: 'word '.repeat(2000) }
  const messages = [say('user', 'Read.'), CALLING, file, CALLING, file, CALLING, RESULT]

  test.each([
    ['we', ['ok'], { context: 4000 }],
    ['only the engine', [new Fault('context_length_exceeded'), 'ok'], {}],
  ])('is told when %s can see that its history is too long, and nobody takes over', async (_, replies, abilities) => {
    const fault = await guarded(replies, { messages, abilities, compacts: true }).catch((error) => error)
    expect([fault.code, fault.mayFailOver]).toEqual(['context_length_exceeded', false])
    const [, tokens, most] = /(\d+) tokens > (\d+) maximum/.exec(fault.message)
    expect(Number(tokens)).toBeGreaterThan(Number(most))
  })

  test('is not told so if no summary could help', async () => {
    const options = {
      messages: [say('system', 'word '.repeat(8000)), ...messages],
      abilities: { context: 4000 },
      compacts: true,
    }
    await expect(guarded(['ok'], options)).rejects.toMatchObject({ code: 'context_length_exceeded', mayFailOver: true })
  })

  test('is shown the size of its history once, however often the model was asked', async () => {
    const { finish } = await guarded([native('book_table', {}), native(...BOOKING[0])], { compacts: true })
    expect(finish.usage).toEqual({ prompt: 10, completion: 10, unshown: 10 })
  })
})
