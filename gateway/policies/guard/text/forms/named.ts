// A name and then an object: Mistral, harmony, DeepSeek, Kimi, Gemma, GLM and ReAct.
import type { Toolbox } from '../../toolbox.ts'
import { type Cursor, MORE, NO } from '../cursor.ts'
import { readObject } from '../literal.ts'
import { type Form, NAME } from './form.ts'
import { CLOSERS } from './markers.ts'

const BEFORE_NAME = ['to=', 'call:', 'function<｜tool▁sep｜>']
const BEFORE_INPUT = [
  '[ARGS]',
  '<｜tool▁sep｜>',
  '<|tool_call_argument_begin|>',
  '<|channel|>commentary',
  '<|channel|>analysis',
  '<|constrain|>',
  '<|message|>',
  'json',
  'code',
]

/** Without a marker, a word is held only while it could still become a tool's name. */
export function readName(cursor: Cursor, tools: Toolbox, marked: boolean): string {
  const start = cursor.at
  try {
    const name = cursor.run(NAME)
    if (name && (marked || tools.find(name))) return name
  } catch (signal) {
    if (signal !== MORE || marked || tools.mayBecomeName(cursor.text.slice(start))) throw signal
  }
  cursor.at = start
  throw NO
}

export const namedForm: Form = (cursor, tools, marked) => {
  if (marked) cursor.eat(...BEFORE_NAME)
  else if (cursor.eat('Action:', 'call:')) cursor.skipSpace()
  const name = readName(cursor, tools, marked)
  if (marked) {
    // Kimi's counter and Mistral's id.
    if (cursor.eat(':', '[CALL_ID]')) cursor.run(NAME)
    do cursor.skipSpace()
    while (cursor.eat(...BEFORE_INPUT))
    if (tools.find(name) && cursor.ahead(() => cursor.eat(...CLOSERS))) return [{ name, input: {} }]
    if (cursor.sees('<arg_key>')) return [{ name, input: readPairs(cursor) }]
  }
  cursor.skipSpace()
  cursor.eat('Action Input:')
  const fenced = marked && cursor.eat('```json', '```')
  const input = readObject(cursor)
  if (fenced) cursor.until('```')
  return [{ name, input }]
}

function readPairs(cursor: Cursor): object {
  const pairs = []
  for (; cursor.eat('<arg_key>'); cursor.skipSpace()) {
    const key = cursor.until('</arg_key>').trim()
    cursor.skipSpace()
    cursor.expect('<arg_value>')
    pairs.push([key, cursor.until('</arg_value>')])
  }
  // Without its closer, more arguments may have been cut off.
  if (!cursor.sees('</tool_call>')) throw NO
  return Object.fromEntries(pairs)
}
