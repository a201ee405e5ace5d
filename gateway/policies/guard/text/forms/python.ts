// f(a=1), [f(a=1), g(b="x")] and print(default_api.f(a=1)).
import { requiredOf } from '../../../../../shared/schema/walk.ts'
import type { Toolbox } from '../../toolbox.ts'
import { type Cursor, NO } from '../cursor.ts'
import { readItems, readKey, readLiteral } from '../literal.ts'
import type { Form, WrittenCall } from './form.ts'
import { readName } from './named.ts'

export const pythonForm: Form = (cursor, tools, marked) => {
  if (!cursor.eat('[')) return [readCall(cursor, tools, marked)]
  let count = 0
  // One known name shows the list to be calls, and the rest are then checked like any other.
  const calls = readItems(cursor, ']', () => readCall(cursor, tools, marked || count++ > 0))
  if (!calls.length) throw NO
  return calls
}

function readCall(cursor: Cursor, tools: Toolbox, marked: boolean): WrittenCall {
  const printed = cursor.eat('print(')
  const name = readName(cursor, tools, marked)
  cursor.expect('(')
  const given = readItems(cursor, ')', () => [cursor.attempt(() => readKey(cursor)), readLiteral(cursor)] as const)
  if (printed) cursor.expect(')')
  const unnamed = given.filter(([key]) => key === undefined).map(([, value]) => value)
  if (
    given.length === 1 &&
    unnamed.length &&
    cursor.text
      .slice(0, cursor.at - 1)
      .trimEnd()
      .endsWith('}')
  )
    return { name, input: unnamed[0] }
  // A schema's properties have no order, so a value without a name can only be the one required argument.
  const required = requiredOf(tools.find(name)?.parameters ?? {})
  const isClear =
    !unnamed.length || (unnamed.length === 1 && required.length === 1 && !given.some(([key]) => key === required[0]))
  return {
    name,
    input: isClear ? Object.fromEntries(given.map(([key, value]) => [key ?? required[0], value])) : unnamed,
  }
}
