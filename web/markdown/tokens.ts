// Markdown as models write it in a chat. Where a mark could be either formatting or text, it stays text.
import { Marked, type Token, Tokenizer, type TokenizerExtension, type Tokens } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { MATH_EXTENSIONS, MATHS } from './maths.ts'

const WORD = '[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\p{N}]'
const CODE_OR_MATHS = new RegExp(`${/(?<!`)(`+)(?!`)[\s\S]*?[^`]\1(?!`)/.source}|${MATHS}`, 'g')

/** Asterisks that multiply or stand inside a word, and underscores around a name such as `__init__`. */
const NO_EMPHASIS = [`(?<=${WORD}|[)\\]])\\*(?=${WORD}|\\()`, '(?<=[\\p{L}\\p{N}])\\*(?=\\p{N})', '_{2,}']
/** These may close an emphasis, but open none: powers, and the asterisk of `*.txt` or of a face. */
const NO_OPENING = [
  `(?<=${WORD}|\\))\\*\\*(?=\\p{N})`,
  '(?<=\\p{N})\\*\\*(?=[a-z(])',
  '\\*(?=[^\\p{L}\\p{N}\\p{Ps}\\p{Pi}\\p{Emoji_Presentation}*"\'`$\\\\_¿¡~])',
]
const PLAIN_MARK_HERE = new RegExp([...NO_EMPHASIS, ...NO_OPENING].join('|'), 'uy')
const MASKED = [CODE_OR_MATHS, new RegExp(NO_EMPHASIS.join('|'), 'gu')]
/** A script without spaces goes straight on after an address. */
const END_OF_ADDRESS = /[\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff00-\uffef]/u

/** The last few characters before a place. */
const endOf = (before: Token[]) =>
  before
    .slice(-8)
    .map(({ raw }) => raw.slice(-100))
    .join('')

const asText = (raw?: string) => (raw ? { type: 'escape', raw, text: raw } : undefined)

const EXTENSIONS: TokenizerExtension[] = [
  ...MATH_EXTENSIONS,
  {
    name: 'plainMark',
    level: 'inline',
    tokenizer(source, before) {
      const previous = endOf(before).slice(-1)
      PLAIN_MARK_HERE.lastIndex = previous.length
      return asText(PLAIN_MARK_HERE.exec(previous + source.slice(0, 200))?.[0])
    },
  },
  {
    name: 'backslashOfPath',
    level: 'inline',
    tokenizer: (source, before) =>
      source[0] === '\\' && (/^.[\\.]/.test(source) || /(\b[A-Z]:|\\[\p{L}\p{N}]\S*)$/u.test(endOf(before)))
        ? asText(/^\\[*_]?/.exec(source)?.[0])
        : undefined,
  },
  {
    name: 'lineBreak',
    level: 'inline',
    tokenizer(source) {
      const raw = /^<br ?\/?>/i.exec(source)?.[0]
      return raw ? { type: 'br', raw } : undefined
    },
  },
]

/** Markdown drops the cells that a row has beyond the header's. */
function keepsAllCells({ raw, header }: Tokens.Table): boolean {
  const cellsIn = (line: string) => line.replace(/^\s*\||[\s|]*$/g, '').split(/(?<!\\)\|/).length
  return raw.split('\n').every((line) => cellsIn(line) <= header.length)
}

/** A bar inside code or a formula parts no cells. A table that would still lose some stays text. */
function table(this: Tokenizer, source: string): Tokens.Table | undefined {
  const read = (text: string) => Tokenizer.prototype.table.call(this, text)
  const found = read(source)
  if (!found || keepsAllCells(found)) return found
  const escaped = (line: string) => line.replace(CODE_OR_MATHS, (span) => span.replace(/(?<!\\)\|/g, '\\|'))
  const mended = read(found.raw.split('\n').map(escaped).join('\n'))
  return mended && keepsAllCells(mended) ? { ...mended, raw: found.raw } : undefined
}

const marked = new Marked(cjkFriendly(), {
  breaks: true,
  extensions: EXTENSIONS,
  hooks: {
    emStrongMask: (source) =>
      MASKED.reduce((text, pattern) => text.replace(pattern, (found) => found.replace(/[*_~]/g, '+')), source),
  },
  // Returning nothing turns a rule off, and returning false leaves it as it is.
  tokenizer: {
    html: () => undefined,
    tag: () => undefined,
    def: () => undefined,
    del: (source) => (source.startsWith('~~') ? false : undefined),
    url(source) {
      return Tokenizer.prototype.url.call(this, source.slice(0, END_OF_ADDRESS.exec(source)?.index))
    },
    table,
  },
})

export const tokensOf = (markdown: string): Token[] => marked.lexer(markdown)
