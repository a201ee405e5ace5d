import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { documentText } from '../../shared/documents.ts'
import { edited, file, sharedReader, textOf } from './support.ts'

const read = sharedReader()
const RUNS = { seed: 18, numRuns: 40 }

const TEXTS: Record<string, string> = {
  'a.csv': 'name;note\n"Ann";"two\nlines"\n太郎;1,5\n',
  'a.md': '# One\n\n```\n# code\n```\n\n二\n--\n',
  'a.html': '<h1>一</h1><table><tr><td colspan=2>a<td rowspan=2>b</table><ol><li>c</ol>',
}

const damage = fc.record({
  kind: fc.constantFrom('cut', 'overwrite', 'remove', 'insert'),
  place: fc.noBias(fc.nat(9999)),
  noise: fc.uint8Array({ minLength: 1, maxLength: 8 }),
})

function mangle(bytes: Buffer, { kind, place, noise }: { kind: string; place: number; noise: Uint8Array }) {
  const at = Math.floor((bytes.length * place) / 10_000)
  const rest = kind === 'cut' ? bytes.length : kind === 'insert' ? at : at + noise.length
  return Buffer.concat([
    bytes.subarray(0, at),
    kind === 'cut' || kind === 'remove' ? Buffer.of() : noise,
    bytes.subarray(rest),
  ])
}

/** Undefined if the file was refused for a cause other than a cap, which would mean that a parser had hung. */
async function textOrRefusal(name: string, bytes: Uint8Array) {
  const outcome = await read(name, bytes).catch((error: Error) => error)
  if (outcome instanceof Error) {
    expect(outcome).toMatchObject({
      code: 'unreadable_document',
      message: expect.not.stringMatching(/too long|memory/),
    })
    return undefined
  }
  expect(textOf(documentText.parse(outcome)).trim()).not.toBe('')
  return outcome
}

test.each(['letter.pdf', 'notice-ja.pdf', ...Object.keys(TEXTS)])('a mangled %s gives text or a cause', (name) => {
  const bytes = TEXTS[name] ? Buffer.from(TEXTS[name]) : file(name)
  return fc.assert(
    fc.asyncProperty(damage, async (each) => void (await textOrRefusal(name, mangle(bytes, each)))),
    RUNS,
  )
})

test.each([
  ['letter.docx', 'word/document.xml'],
  ['budget.xlsx', 'xl/worksheets/sheet1.xml'],
  ['talk.pptx', 'ppt/slides/slide2.xml'],
])('a mangled %s gives the right text or a cause, and so ends one with a mangled part', async (name, part) => {
  const right = await read(name)
  const property = fc.asyncProperty(damage, async (each) => {
    expect((await textOrRefusal(name, mangle(file(name), each))) ?? right).toEqual(right)
    await textOrRefusal(name, edited(name, { [part]: (xml) => String(mangle(Buffer.from(xml), each)) }))
  })
  await fc.assert(property, RUNS)
})
