import { zipSync } from 'fflate'
import { describe, expect, test } from 'vitest'
import { docxWith, edited, file, refusal, sharedReader, textOf, xlsxWith } from './support.ts'

const read = sharedReader()
const run = (text: string) => `<w:r><w:t>${text}</w:t></w:r>`

describe('DOCX', () => {
  test('keeps the letterhead, lists, notes, tables and text boxes, without what was deleted', async () => {
    expect((await read('letter.docx')).sections).toEqual([
      { text: 'Alder Heating, 4 Mill Lane' },
      {
        heading: 'Boiler service',
        text: [
          '# Boiler service',
          'Dear Mrs Okafor,',
          'Our fitter will call on 14 March.[^1]',
          '[^1]: Between eight and noon.',
          '1. Clear the cupboard.\n  a) Move the coats.',
          'On the day itself:',
          '2. Turn off the heating.\n- Keep the dog in.',
        ].join('\n\n'),
      },
      {
        heading: 'Boiler service > Costs',
        text: `## Costs

| Item | Note | Price |
| Service |  | £85 |
| Valve | Only if the old one is found to be leaking or stiff on the day | £40 |
| Total |  | £125 |

Yours sincerely, Tom Alder

Emergencies: 555 0142`,
      },
    ])
  })

  test('keeps a Japanese word that has its reading above it', async () => {
    const { sections } = await read('notice-ja.docx')
    expect(sections).toMatchObject([{ heading: '町内会のお知らせ' }])
    expect(sections[0]?.text).toMatch(/\n来月の清掃は日曜日です。\n.*\| 場所 \| 時間 \|\n\| 公園 \| 午前九時 \|$/s)
  })

  test('reads moved text once, a field as its result, and a fraction as one', async () => {
    const body = `<w:p><w:moveFrom>${run('moved')}</w:moveFrom><w:r><w:instrText>DATE</w:instrText></w:r>${run('May ')}
      <m:f><m:num>${run('1')}</m:num><m:den>${run('2')}</m:den></m:f><w:moveTo>${run(' moved')}</w:moveTo></w:p>`
    expect(textOf(await read('a.docx', docxWith(body)))).toBe('May (1)/(2) moved')
  })
})

describe('XLSX', () => {
  test('shows cells as a person sees them', async () => {
    expect((await read('budget.xlsx')).sections).toEqual([
      {
        heading: 'Household',
        text: `# Household

Budget for 2026

| Item | Due | Share | Amount |
| Rent | 2026-03-01 | 62.5% | £1,250.00 |
| Heating |  | 37.5% | £750.50 |
| Total |  |  | £2,000.50 |`,
      },
      {
        heading: '家計簿',
        text: '# 家計簿\n\n| 品目 | 日付 | 金額 |\n| 灯油 | 2026年1月15日 | 4800 |\n| 電気 | 2026-02-20 | 0.1 |',
      },
    ])
  })

  test('reads what Excel and scripts write, too', async () => {
    const cells = `<c t="inlineStr"><is><r><t>山田</t></r><rPh><t>ヤマダ</t></rPh></is></c><c t="b"><v>1</v></c>
      <c r="D1" t="e"><v>#DIV/0!</v></c><c><f>A1*2</f></c><c s="1"><v>366</v></c><c><v>4901234567894</v></c>`
    const book = xlsxWith(`<row>${cells}</row>`, {
      'xl/styles.xml': () => '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
      'xl/workbook.xml': (xml) => xml.replace(/<workbookPr[^>]*>/, '<workbookPr date1904="1"/>'),
    })
    expect(textOf(await read('a.xlsx', book))).toContain(
      '| 山田 | TRUE |  | #DIV/0! | =A1*2 | 1905-01-01 | 4901234567894 |',
    )
  })
})

describe('PPTX', () => {
  test('gives slides with their tables and notes', async () => {
    expect(await read('talk.pptx')).toEqual({
      sections: [
        {
          page: 1,
          heading: 'Saving heat',
          text: '# Saving heat\n\nClose the curtains at dusk.\nBleed the radiators.\n\nSpeaker notes: Mention the grant of £300.',
        },
        { page: 2, heading: 'Rooms', text: '# Rooms\n\n| Room | Day | Night |\n| Hall |  | 15 |' },
        { page: 3, heading: 'まとめ', text: '# まとめ\n\n暖房は二十度に設定します。' },
      ],
    })
  })

  test("follows the presentation's order, and not the parts' names", async () => {
    const moveFirstToEnd = (xml: string) => xml.replace(/(<p:sldId [^>]*>)(.*)(?=<\/p:sldIdLst>)/, '$2$1')
    const { sections } = await read('a.pptx', edited('talk.pptx', { 'ppt/presentation.xml': moveFirstToEnd }))
    expect(sections.map(({ page, heading }) => `${page} ${heading}`)).toEqual(['1 Rooms', '2 まとめ', '3 Saving heat'])
  })

  test("lists a slide that is only a picture, and reads a chart's figures", async () => {
    const relate = (type: string) => () =>
      `<Relationships><Relationship Id="a" Type="x/${type}" Target="/ppt/${type}.xml"/></Relationships>`
    const point = (name: string, value: string) => `<c:${name}><c:pt idx="0"><c:v>${value}</c:v></c:pt></c:${name}>`
    const talk = edited('talk.pptx', {
      'ppt/slides/slide2.xml': () => '<p:sld><p:pic/></p:sld>',
      'ppt/slides/_rels/slide2.xml.rels': relate('image'),
      'ppt/slides/_rels/slide3.xml.rels': relate('chart'),
      'ppt/chart.xml': () =>
        `<c:chart><c:ser>${point('tx', 'Gas')}${point('cat', 'May')}${point('val', '7')}</c:ser></c:chart>`,
    })
    const text = await read('a.pptx', talk)
    expect(text.unreadPages).toEqual([2])
    expect(textOf(text)).toContain('|  | Gas |\n| May | 7 |')
  })
})

describe('refusals', () => {
  test.each([
    ['a password', file('locked.docx'), 'password'],
    ['half a file', file('letter.docx').subarray(0, 3000), 'damaged'],
    ['half of its XML', edited('letter.docx', { 'word/document.xml': (xml) => xml.slice(0, -500) }), 'damaged'],
    ['a spreadsheet inside', file('budget.xlsx'), 'not the kind of file'],
    ['OpenDocument inside', zipSync({ 'content.xml': Buffer.from('<a/>') }), 'Save it as DOCX'],
    ['no text', docxWith('<w:p/>'), 'empty'],
    ['another document pasted in', docxWith('<w:altChunk r:id="a"/>'), 'another document'],
  ])('a DOCX with %s', async (_, bytes, words) => {
    await expect(read('a.docx', bytes)).rejects.toMatchObject(refusal(words))
  })

  test('a zip bomb, whether or not it tells its size', async () => {
    const bomb = Buffer.from(docxWith(`<w:p>${run('a')}</w:p>${' '.repeat(20e6)}`))
    await expect(read('a.docx', bomb)).rejects.toMatchObject(refusal('zip bomb'))
    // The directory has the unpacked size 22 bytes before the name.
    bomb.writeUInt32LE(1000, bomb.lastIndexOf('word/document.xml') - 22)
    await expect(read('a.docx', bomb)).rejects.toMatchObject(refusal('damaged'))
  })

  test('a small sheet that repeats one long text without end', async () => {
    const book = xlsxWith('<row><c t="s"><v>0</v></c></row>'.repeat(1000), {
      'xl/sharedStrings.xml': () => `<sst><si><t>${'long '.repeat(200_000)}</t></si></sst>`,
    })
    await expect(read('a.xlsx', book)).rejects.toMatchObject(refusal('5 million', 'too_large'))
  })
})
