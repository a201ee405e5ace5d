import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { tokensOf } from '../../web/markdown/tokens.ts'

/** The text that is shown, with its formatting as tags. */
function shown(tokens): string {
  return tokens
    .map((token) => {
      const { type, lang = '', text = '', items, header, rows } = token
      if (type === 'table')
        return [header, ...rows].map((cells) => cells.map(({ tokens }) => shown(tokens)).join('│')).join('┘')
      const inside = (token.tokens ?? items) ? shown(token.tokens ?? items) : lang + text
      const name = token.isDisplay ? 'display' : type
      return ['text', 'escape', 'paragraph', 'space'].includes(type) ? inside : `<${name}>${inside}</>`
    })
    .join('')
}

test.each([
  '2*3*4 = 24',
  'a*b*c and (1+2)*(3+4)*5',
  '2**3**2 and x**2 + y**2 and 2**n - 3**n',
  '3個*4個*5個',
  'Lehrer*innen und Schüler*innen',
  '5~10 minutes or 20~30 minutes',
  '5~10분 또는 20~30분',
  'about ~5 or ~6',
  'open __init__.py and snake_case_name',
  'It costs $5 or $10.',
  'From $5-$10, or US$20/US$30',
  '5$ here and 10$ there',
  '$5と$10、$ 5 or $ 10',
  'between $1,000 and ($2,000)',
  'echo $HOME/$USER and $PATH:$HOME',
  '\\\\server\\share\\.git',
  '<b>bold</b> <!-- kept -->',
  '[1]: see below',
  'Luigi ($$) is cheaper than Mario ($$$).',
  'It costs $20 (in US$).',
  'Price range: $$ to $$$',
  '$5/month or 50$/year, $ 5 - $ 10, 10 $ / 20 $',
  'C:\\Users\\_me\\*.txt',
  '*.tmp,*.bak (*^▽^*)',
])('%s is shown as written', (text) => expect(shown(tokensOf(text))).toBe(text))

test.each([
  ['*so 2*3 is* six', '<em>so 2*3 is</> six'],
  ['**S**pecific and **3** ~~no~~', '<strong>S</>pecific and <strong>3</> <del>no</>'],
  ['これは**「重要」**です', 'これは<strong>「重要」</>です'],
  ['**Python(파이썬)**은 좋다', '<strong>Python(파이썬)</>은 좋다'],
  ['小麦粉は**200**g、砂糖は**50**gです', '小麦粉は<strong>200</>g、砂糖は<strong>50</>gです'],
  ['**Windows 11**(64bit), **iPhone**15', '<strong>Windows 11</>(64bit), <strong>iPhone</>15'],
  ['a\\_b\\_c and 2\\*3 \\[1\\]', 'a_b_c and 2*3 [1]'],
  ['（https://example.com/a）を参照', '（<link>https://example.com/a</>）を参照'],
  ['| a | b |\n|-|-|\n| `x || y` | $|x|$ |', 'a│b┘<codespan>x || y</>│<math>|x|</>'],
  ['$3 · 4$, $ x + y $, $n$th', '<math>3 · 4</>, <math>x + y</>, <math>n</>th'],
  ['$速さ = 距離 \\div 時間$ $\\sin x$ $[0, 1)$', '<math>速さ = 距離 \\div 時間</> <math>\\sin x</> <math>[0, 1)</>'],
  ['$$ - moderate\n\n# Dear\n\nAbout $$', '$$ - moderate<heading>Dear</>About $$'],
  ['Roses are red\nViolets are blue', 'Roses are red<br></>Violets are blue'],
  ['| a |\n|-|\n| 1<br>2 |', 'a┘1<br></>2'],
  ['| a |\n|-|\n| 1 | lost |', '| a |<br></>|-|<br></>| 1 | lost |'],
  ['`<br> $x$`', '<codespan><br> $x$</>'],
  ['So $a_1 * b_1$ and $2x$ cost $5', 'So <math>a_1 * b_1</> and <math>2x</> cost $5'],
  ['**see $a*b$** and $ x^2 $', '<strong>see <math>a*b</></> and <math>x^2</>'],
  ['式は$x^2$です', '式は<math>x^2</>です'],
  ['Let \\(x_1\\) be \\[y\\] or $$z$$', 'Let <math>x_1</> be <display>y</> or <display>z</>'],
  ['So:\n$$\na\n- b\n=\nc\n$$\nDone', 'So:<display>a\n- b\n=\nc</>Done'],
  ['\\[\n\\frac{1}{2}\n\\]', '<display>\\frac{1}{2}</>'],
])('%j is formatted', (text, expected) => expect(shown(tokensOf(text))).toBe(expected))

test('no word is ever lost, whatever marks stand around it', async () => {
  const marks = fc.constantFrom(
    ...'* ** _ ~ ~~ ` $ $$ \\( \\) \\[ \\] | |-| # > - < <br> 「 [ ]: \\'.split(' '),
    ' ',
    '\n',
    '\n\n',
  )
  const property = fc.property(fc.array(fc.oneof(marks, fc.constant('word')), { maxLength: 30 }), (pieces) => {
    const text = pieces.join('')
    expect(shown(tokensOf(text)).split('word')).toHaveLength(text.split('word').length)
  })
  await fc.assert(property, { seed: 19, numRuns: 3000 })
})
