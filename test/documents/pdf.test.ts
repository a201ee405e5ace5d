import { deflateSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { file, pdfWith, pdfWithNamedMap, refusal, sharedReader, textOf } from './support.ts'

const read = sharedReader()

/** A name of the same length keeps the file's offsets right. */
const renamed = (name: string, from: string | RegExp, to: string) =>
  Buffer.from(file(name).toString('latin1').replace(from, to), 'latin1')
const at = (x: number, y: number, text: string, size = 12) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`
const picture = (side: number) =>
  `q 600 0 0 800 0 0 cm BI /W ${side} /H ${side} /BPC 1 /CS /G ID ${'U'.repeat((side * side) / 8)} EI Q\n`

test('each page of a manual is a section under its own heading', async () => {
  const { sections, unreadPages } = await read('manual.pdf')
  expect(sections.map(({ page }) => page)).toEqual(Array.from({ length: 50 }, (_, index) => index + 1))
  expect(new Set(sections.map(({ heading }) => heading)).size).toBe(50)
  expect(sections.filter(({ text }) => text.includes('7314'))).toEqual([
    {
      page: 40,
      heading: 'The frost guard',
      text: expect.stringContaining('\n\nThe reset code for the frost guard is 7314.\n\n'),
    },
  ])
  expect(unreadPages).toBeUndefined()
})

test.each([
  ['with tags', file('letter.pdf')],
  ['without tags', renamed('letter.pdf', '/StructTreeRoot ', '/NothingAtAllXX ')],
])("Chromium's letter %s keeps lines, paragraphs and rows, and has no ligatures", async (_, bytes) => {
  expect((await read('document', bytes)).sections).toEqual([
    {
      page: 1,
      heading: 'Boiler service',
      text: `# Boiler service

Dear Mrs Okafor,

Our fitter will call on 14 March. The office finds that the first flue is difficult to
reach, so please clear the cupboard before he comes.`,
    },
    {
      page: 1,
      heading: 'Boiler service > Costs',
      text: `## Costs

| Item | Note | Price |
| Service |  | £85 |
| Valve | Only if the old one is found to be leaking or stiff on the day | £40 |

Yours sincerely,
Tom Alder`,
    },
  ])
})

describe('Japanese', () => {
  test('from Chromium has no radicals or stray spaces, and its vertical text is whole', async () => {
    expect(textOf(await read('letter-ja.pdf')).split('\n\n')).toEqual([
      '# 給湯器の点検',
      '西日本の長田様、三月十四日に青山の戸田が車で伺います。',
      '点検には一時間ほどかかります。当日は水とガスを止めますので、食事の用意は前もって済ませてください。雨の日でも作業を行います。',
      '| 項目 | 金額 |\n| 点検 | 8,500円 |',
      'よろしくお願いします',
    ])
  })

  test('from LibreOffice reads the same as its DOCX', async () => {
    expect(textOf(await read('notice-ja.pdf'))).toBe(textOf(await read('notice-ja.docx')))
  })

  test('is read through a character map that the file only names', async () => {
    expect(textOf(await read('a.pdf', pdfWithNamedMap))).toBe('日本語')
  })
})

test('a total stays in its own row, and a power is not one more digit', async () => {
  const table =
    at(50, 700, 'Item') + at(200, 700, 'Price') + at(50, 686, 'Tea') + at(200, 686, '40') + at(200, 672, '40')
  const text = textOf(await read('a.pdf', pdfWith(table + at(50, 600, '10') + at(63.4, 605, '3', 8))))
  expect(text).toBe('| Item | Price |\n| Tea | 40 |\n\n40\n\n10^3')
})

test('what was typed into a form is read', async () => {
  const page = '/Annots[<</Subtype/Widget/FT/Tx/T(Surname)/V(Okafor)/Rect[0 0 9 9]>>]'
  expect(textOf(await read('a.pdf', pdfWith(at(50, 700, 'Form'), { page })))).toBe('Form\n\nSurname: Okafor')
})

test('a page that is a picture is listed, and a blank one is not', async () => {
  expect(await read('part-scan.pdf')).toEqual({
    sections: [
      { page: 1, text: 'The first page has text.' },
      { page: 4, text: 'So has the last.' },
    ],
    unreadPages: [2],
  })
})

const letter = file('letter.pdf')
const firstStream = letter.indexOf('stream\n')

test.each([
  ['a scan', file('scan.pdf'), 'It is a scan'],
  ['a scan of few pixels', pdfWith(picture(16)), 'It is a scan'],
  ["a scan with a scanner's stamp", pdfWith(picture(800) + at(9, 9, 'Scanned with an app')), 'It is a scan'],
  ['a password', file('locked.pdf'), 'password'],
  ['a blank page', pdfWith(''), 'empty'],
  ['its end missing', letter.subarray(0, -200), 'damaged'],
  ['four wrong bytes', Buffer.from(letter).fill(0x55, firstStream + 600, firstStream + 604), 'damaged'],
  ['a web page inside', Buffer.from('<h1>Not found</h1>'), 'not the kind of file'],
  ['English glyphs without characters', renamed('letter.pdf', /\/ToUnicode/g, '/NoUnicode'), 'garbled'],
  ['Japanese glyphs without characters', renamed('notice-ja.pdf', /\/ToUnicode/g, '/NoUnicode'), 'garbled'],
])('a PDF with %s is refused', async (_, bytes, words) => {
  await expect(read('a.pdf', bytes)).rejects.toMatchObject(refusal(words))
})

test('a stream that unpacks without end is a zip bomb', async () => {
  const bomb = pdfWith(deflateSync(Buffer.alloc(260e6), { level: 1 }), { stream: '/Filter/FlateDecode' })
  await expect(read('a.pdf', bomb)).rejects.toMatchObject(refusal('zip bomb'))
})
