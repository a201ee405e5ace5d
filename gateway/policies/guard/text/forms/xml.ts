// <function=f><parameter=a>1</parameter></function>, and its cousins with <invoke name="f">.
import { type Cursor, NO } from '../cursor.ts'
import { literalIn, readObject } from '../literal.ts'
import { type Form, NAME } from './form.ts'

export const XML_OPENERS = ['<function=', '<function name=', '<invoke name=', '<｜DSML｜invoke name=']
const ENDS = ['</function>', '</invoke>', '</｜DSML｜invoke>']
const PARAMETERS: Record<string, string> = {
  '<parameter=': '</parameter>',
  '<parameter name=': '</parameter>',
  '<param name=': '</param>',
  '<｜DSML｜parameter name=': '</｜DSML｜parameter>',
}
const STARTS = Object.keys(PARAMETERS)
const ATTRIBUTES = /[^<>\n{]*/y

export const xmlForm: Form = (cursor) => {
  cursor.expect(...XML_OPENERS)
  const { name } = readTag(cursor)
  cursor.skipSpace()
  const isJson = cursor.sees('{')
  const input = isJson ? readObject(cursor) : Object.fromEntries(readParameters(cursor))
  cursor.skipSpace()
  // Without an end, more parameters may have been cut off.
  if (!cursor.eat(...ENDS) && !isJson && !cursor.sees('</tool_call>')) throw NO
  return [{ name, input }]
}

function readTag(cursor: Cursor): { name: string; attributes: string } {
  cursor.eat('"', "'")
  const name = cursor.run(NAME)
  const attributes = cursor.run(ATTRIBUTES)
  if (!name || !(cursor.eat('>') || cursor.sees('{'))) throw NO
  return { name, attributes }
}

/** Values stay text here. The schema decides later which are numbers. */
function* readParameters(cursor: Cursor): Generator<[string, unknown]> {
  for (;;) {
    const closer = PARAMETERS[cursor.eat(...STARTS) ?? '']
    if (!closer) return
    const { name, attributes } = readTag(cursor)
    const start = cursor.at
    let end: number
    // A value may itself hold the closing tag.
    do {
      cursor.until(closer)
      end = cursor.at - closer.length
      cursor.skipSpace()
    } while (!cursor.ahead(() => cursor.eat(...STARTS, ...ENDS, '</tool_call>')))
    const text = cursor.text
      .slice(start, end)
      .replace(/^\r?\n/, '')
      .replace(/\r?\n$/, '')
    if (STARTS.some((tag) => text.includes(`\n${tag}`))) throw NO
    const typed = attributes.includes('string="false"') ? literalIn(text) : undefined
    yield [name, typed === undefined ? text : typed]
  }
}
