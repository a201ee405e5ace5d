// Each generator makes a family of inputs, of which one is ten times the other. Work is counted, never timed.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { linkCalls } from '../../gateway/api/dialects/common/history.ts'
import { MAX_STEPS } from '../../shared/work.ts'
import { tool } from '../support/tools.ts'
import { guarded, native } from './harness.ts'
import { DIALECTS } from './samples.ts'

/** Tenfold, with room for longer numbers in names and for sorting. Quadratic work would be a hundredfold. */
const MOST_GROWTH = 20
const times = (n, make) => Array.from({ length: n }, (_, index) => make(index))

async function workOf([replies, options]) {
  let steps = 0
  const onWork = (more) => {
    steps += more
  }
  const fault = await guarded(replies, { ...options, onWork }).then(
    () => undefined,
    (error) => error.code ?? error,
  )
  return { steps, fault }
}

function growsInStep(families, size, numRuns) {
  const property = fc.asyncProperty(families, async (family) => {
    const [small, large] = [await workOf(family.at(size)), await workOf(family.at(10 * size))]
    expect([undefined, 'invalid_tool_call', 'invalid_output', 'context_length_exceeded']).toContain(large.fault)
    expect(small.steps).toBeGreaterThan(0)
    expect(large.steps).toBeLessThan(MOST_GROWTH * small.steps)
  })
  return fc.assert(property, { seed: 13, numRuns, endOnFailure: true })
}

const abilities = fc.record({ tools: fc.boolean(), stripsConstraints: fc.boolean(), toolRole: fc.boolean() })

const REFERENCES = {
  plain: ($ref) => ({ $ref }),
  allOf: ($ref) => ({ allOf: [{ $ref }] }),
  twice: ($ref) => ({ allOf: [{ $ref }, { $ref }] }),
  nullable: ($ref) => ({ anyOf: [{ $ref }, { type: 'null' }] }),
  list: ($ref) => ({ type: 'array', items: { $ref } }),
}
const TARGETS = { next: (at) => at + 1, itself: (at) => at, first: () => 0, far: (at) => 7 * at + 3 }
const links = fc.array(
  fc.tuple(fc.constantFrom(...Object.keys(REFERENCES)), fc.constantFrom(...Object.keys(TARGETS))),
  {
    minLength: 1,
    maxLength: 3,
  },
)

const schemas = fc.record({ links, abilities, slips: fc.constantFrom('one', 'all') }).map((shape) => ({
  shape,
  at(n) {
    const pointer = (at) => `#/$defs/d${at % n}`
    const linked = (at) => shape.links.map(([form, to], k) => [`link${k}`, REFERENCES[form](pointer(TARGETS[to](at)))])
    const model = (at) => ({
      type: 'object',
      properties: { count: { type: 'integer', minimum: 0 }, ...Object.fromEntries(linked(at)) },
    })
    const $defs = Object.fromEntries(times(n, (at) => [`d${at}`, model(at)]))
    const fields = Object.fromEntries(times(n, (at) => [`f${at}`, REFERENCES.allOf(pointer(at))]))
    const given = Object.fromEntries(times(shape.slips === 'one' ? 1 : n, (at) => [`f${at}`, { count: '0' }]))
    return [[native('save', given)], { tools: [tool('save', fields, [], { $defs })], abilities: shape.abilities }]
  },
}))

test('work grows in step with a schema, however its references are written', () => growsInStep(schemas, 20, 40))

const ORDERS = { forward: (at) => at, reverse: (at, n) => n - 1 - at, shuffled: (at, n) => (at * 7) % n }

function historyOf(n, { order, perTurn, isSame }) {
  const size = perTurn === 'one' ? 1 : n
  const input = (id) => JSON.stringify({ place: isSame ? 'Lune' : `Lune ${id}` })
  const call = (id) => ({ id, type: 'function', function: { name: 'book_table', arguments: input(id) } })
  const turn = (at) => [
    { role: 'assistant', content: null, tool_calls: times(size, (k) => call(`c${at}_${k}`)) },
    ...times(size, (k) => ({ role: 'tool', tool_call_id: `c${at}_${ORDERS[order](k, size)}`, content: `Table ${k}.` })),
  ]
  return [{ role: 'user', content: 'Book them all.' }, ...times(n / size, turn).flat()]
}

const historyShape = {
  order: fc.constantFrom(...Object.keys(ORDERS)),
  perTurn: fc.constantFrom('one', 'all'),
  isSame: fc.boolean(),
}
const lastReply = fc.constantFrom('Booked.', DIALECTS.Hermes, native('book_table', { place: 'https://lune.example/7' }))
const histories = fc
  .record({ ...historyShape, abilities, lastReply, context: fc.option(fc.constant(2000)) })
  .map((shape) => ({
    shape,
    at: (n) => [
      [shape.lastReply],
      { messages: historyOf(n, shape), abilities: { ...shape.abilities, context: shape.context ?? undefined } },
    ],
  }))

test('work grows in step with a history', () => growsInStep(histories, 300, 40))

test('pairing results with their calls looks at each call a few times', () =>
  fc.assert(
    fc.property(fc.record(historyShape), (shape) => {
      let looks = 0
      const counting = {
        get(call, key) {
          looks++
          return call[key]
        },
      }
      const watched = (message) => ({
        ...message,
        tool_calls: message.tool_calls?.map((call) => new Proxy(call, counting)),
      })
      linkCalls(historyOf(3000, shape).map(watched))
      expect(looks).toBeLessThan(10 * 3000)
    }),
    { seed: 13, numRuns: 12 },
  ))

const SCRAPS = [
  ...['. [#', '[', '{', '"', "'", '(', '\\', '`', '```', '\n', ' ', '#', '<', '/*', '. ', 'word ', '言葉。'],
  ...['{"name": ', '"book_table"', 'book_table(', 'place=', '<tool_call>', '</tool_call>', '<think>', '</think>'],
  ...['<function=book_table>', '<parameter=place>', '[TOOL_CALLS]', '```json\n', '<invoke name="book_table">'],
]
const scraps = (minLength) =>
  fc.array(fc.constantFrom(...SCRAPS), { minLength, maxLength: 4 }).map((parts) => parts.join(''))
const replies = fc.record({ opening: scraps(0), unit: scraps(1), isStreamed: fc.boolean() }).map((shape) => ({
  shape,
  at(length) {
    const text = shape.opening + shape.unit.repeat(length / shape.unit.length)
    return [[shape.isStreamed ? text.match(/.{1,24}/gs) : text], {}]
  },
}))

test('work grows in step with a reply, whatever it repeats', () => growsInStep(replies, 10_000, 120))

test('work that would double with every level of a schema ends at the budget, with a clear error', async () => {
  const level = (at) => ({ allOf: times(2, () => ({ properties: { in: { $ref: `#/$defs/d${at + 1}` } } })) })
  const $defs = { ...Object.fromEntries(times(40, (at) => [`d${at}`, level(at)])), d40: { type: 'integer' } }
  const value = times(40, () => 0).reduce((inner) => ({ in: inner }), 1)
  const tools = [tool('save', { top: { $ref: '#/$defs/d0' } }, [], { $defs })]
  const { steps, fault } = await workOf([[native('save', { top: value })], { tools }])
  expect([fault, Math.round(steps)]).toEqual(['too_much_work', MAX_STEPS])
})

test("a reference's target is compiled once, however often it is visited", async () => {
  const row = { properties: Object.fromEntries(times(200, (at) => [`column${at}`, { type: 'integer' }])) }
  // OpenAPI keeps its schemas where the validator does not look for them.
  for (const place of ['$defs', 'components']) {
    const tools = [tool('save', { rows: { items: { $ref: `#/${place}/row` } } }, [], { [place]: { row } })]
    const { steps, fault } = await workOf([[native('save', { rows: times(500, () => ({ column1: 1 })) })], { tools }])
    expect([fault, steps < MAX_STEPS / 5]).toEqual([undefined, true])
  }
})
