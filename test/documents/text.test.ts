import { describe, expect, test } from 'vitest'
import { MAX_FILE_BYTES, MAX_TEXT_CHARACTERS } from '../../shared/documents.ts'
import { file, refusal, sharedReader, textOf } from './support.ts'

const read = sharedReader()

describe('plain text', () => {
  test.each(['notes.TXT', 'main.py', 'document', 'a.constructor'])('%s keeps its wording', async (name) => {
    expect(await read(name, '\ufeff# one\r\n\r\n\tdeux  三\r\n')).toEqual({
      sections: [{ text: '# one\n\n\tdeux  三\n' }],
    })
  })

  test.each([
    ['Shift JIS', 'a.txt', Buffer.from('93fa967b8cea', 'hex'), 'is not UTF-8'],
    ['Latin-1', 'a.csv', Buffer.from('café,1', 'latin1'), 'is not UTF-8'],
    ['UTF-16', 'a.md', Buffer.from('\ufeffhello', 'utf16le'), 'the encoding UTF-8'],
    ['UTF-16 without its mark', 'a.txt', Buffer.from('hello', 'utf16le'), 'is not UTF-8'],
    ['ISO-2022-JP', 'a.html', '\x1b$BF|K\\8l\x1b(B', 'is not UTF-8'],
    ['a zip under a text ending', 'a.txt', file('letter.docx'), 'binary data'],
    ['a photo', 'a.jpg', Buffer.from('ffd8ffe00010', 'hex'), 'PDF, DOCX, XLSX'],
    ['an old spreadsheet', 'a.xls', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'Save it as XLSX'],
    ['RTF', 'a.rtf', '{\\rtf1 hello}', 'Save it as DOCX'],
    ['nothing', 'a.pdf', '', 'empty'],
    ['only spaces', 'a.txt', '\ufeff \n', 'empty'],
    ['only a script', 'a.html', '<script>document.write("hi")</script>', 'empty'],
  ])('%s is refused', async (_, name, content, words) => {
    await expect(read(name, content)).rejects.toMatchObject(refusal(words))
  })

  test('the limits are exact', async () => {
    expect(textOf(await read('a.txt', 'あ'.repeat(MAX_TEXT_CHARACTERS)))).toHaveLength(MAX_TEXT_CHARACTERS)
    const tooLong = read('a.txt', 'a'.repeat(MAX_TEXT_CHARACTERS + 1))
    await expect(tooLong).rejects.toMatchObject(refusal('5 million characters', 'too_large'))
    await expect(read('a.txt', new Uint8Array(MAX_FILE_BYTES + 1))).rejects.toMatchObject(refusal('50 MB', 'too_large'))
  })
})

test('Markdown is cut at its headings and nowhere else', async () => {
  const sections = [
    { text: '---\n# a comment\ntitle: x\n---\n#tag\n\n' },
    { heading: 'C#', text: '# C#\n\n````sh\n```\n# no heading\n````\n- item\n---\n' },
    { heading: 'C# > 使い方', text: '## 使い方 ##\n*a*  b\n\n' },
    { heading: 'Second', text: 'Second\n======\n\n    # code\n' },
  ]
  const source = sections.map(({ text }) => text).join('')
  expect(await read('a.md', source.replaceAll('\n', '\r\n'))).toEqual({ sections })
})

test.each([
  ['commas', 'a,b\n1,2', '| a | b |\n| 1 | 2 |'],
  ['semicolons and decimal commas', 'a;b\n1,5;2,5\n3,5;4', '| a | b |\n| 1,5 | 2,5 |\n| 3,5 | 4 |'],
  ['tabs and an empty first cell', '名前\t値\n\t1, 2', '| 名前 | 値 |\n|  | 1, 2 |'],
  ['a declared delimiter', 'sep=;\na,b;c', '| a,b | c |'],
  ['quotes', '\ufeff"a", "b, c"\r\n"x\r\ny","5"" | z"\r\n', '| a | b, c |\n| x y | 5" \\| z |'],
  ['a bare quote', 'a,b\n5" nail,2', '| a | b |\n| 5" nail | 2 |'],
  ['blank and ragged rows', '\na,b\n\n,\n1\n1,2,3', '| a | b |  |\n| 1 |  |  |\n| 1 | 2 | 3 |'],
  ['a title', 'Costs;;\n\na;b;c\n1;;3', 'Costs\n\n| a | b | c |\n| 1 |  | 3 |'],
  ['one column', 'name\nAnn; Bo\nCy', '| name |\n| Ann; Bo |\n| Cy |'],
])('CSV with %s', async (_, content, text) => {
  expect(await read('a.csv', content)).toEqual({ sections: [{ text }] })
})

test.each(['a,b\n1,"cut', 'a;b\n1;"cut\n2;3'])('CSV that ends inside quotes is refused', async (content) => {
  await expect(read('a.csv', content)).rejects.toMatchObject(refusal('quotation mark'))
})

describe('HTML', () => {
  test('keeps headings, lists and preformatted text, without scripts or styles', async () => {
    const html = `<style>p { color: red }</style><script>if (a < b) go()</script><!-- x -->
      <h1>Fish &amp;\n chips</h1><p>One <b>tw</b>o<br>three<p><ruby>漢字<rt>かんじ</rt></ruby>です
      <h2>Steps</h2><ol start=3><li><p>a</p><ul><li>b</ul><li>c</ol><pre>\n x\n  y</pre>`
    expect((await read('a.htm', html)).sections).toEqual([
      { heading: 'Fish & chips', text: '# Fish & chips\n\nOne two\nthree\n\n漢字です' },
      { heading: 'Fish & chips > Steps', text: '## Steps\n\n3. a\n  - b\n4. c\n\n x\n  y' },
    ])
  })

  test.each([
    [
      'spans',
      '<tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2<tr><td><td><p>3<p>4',
      '| a | b | c |\n| 1 | 2 |  |\n|  |  | 3 4 |',
    ],
    ['a caption', '<caption>Cap</caption><tr><th>a<td>b<tr><th>c<td>d<th>e', 'Cap\n\n| a | b |  |\n| c | d | e |'],
    ['a page laid out in it', '<tr><td>Menu<td>Intro<table><tr><td>a<td>b</table>', 'Menu\n\nIntro\n\n| a | b |'],
  ])('a table with %s', async (_, rows, text) => {
    expect(textOf(await read('a.html', `<table>${rows}</table>`))).toBe(text)
  })

  test('survives tags that are never closed', async () => {
    expect(textOf(await read('a.html', `${'<font>'.repeat(10_000)}deep`))).toBe('deep')
  })
})
