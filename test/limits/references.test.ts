import { expect, test } from 'vitest'
import { inlined } from '../../gateway/policies/fit/schemas.ts'

function sharing(count) {
  const address = { type: 'object', properties: { street: { description: 'x'.repeat(950) } } }
  const properties = Object.fromEntries(Array.from({ length: count }, (_, n) => [`p${n}`, { $ref: '#/$defs/address' }]))
  return { type: 'object', properties, $defs: { address } }
}

test('references are written out up to 8 times the schema and 32,000 characters', () => {
  const writtenOut = (schema) => Object.values(inlined(schema).properties).filter((each) => each.properties).length
  expect(writtenOut(sharing(40))).toBe(40)
  const large = sharing(400)
  const room = 8 * JSON.stringify(large).length + 32_000
  expect(writtenOut(large)).toBe(Math.floor(room / JSON.stringify(large.$defs.address).length))
})
