// Markdown as models write it in a chat. Where a mark could be either formatting or text, it stays text.
import { Marked, type Token, Tokenizer, type TokenizerExtension, type Tokens } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'

export interface MathToken {
  type: 'math'
  raw: string
  text: string
  isDisplay: boolean
}

const WORD = '[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\p{N}]'
const CODE = /(?<!`)(`+)(?!`)[\s\S]*?[^`]\1(?!`)/.source

/** Asterisks that multiply or raise, or stand inside a word, and underscores around a name such as `__init__`. */
const PLAIN_MARKS = [
  `(?<=${WORD}|[)\\]])\\*(?=${WORD}|\\()`,
  '(?<=[\\p{L}\\p{N}])\\*(?=\\p{N})',
  `(?<=${WORD}|\\))\\*\\*(?=\\p{N})`,
  '(?<=\\p{N})\\*\\*(?=[a-z(])',
  '_{2,}',
].join('|')

/**
 * Between single dollars, nothing stands just outside that could be part of a price, and no space just inside.
 * `$ x $` counts only with a mark of TeX's own.
 */
const MATHS = [
  /\$\$(?!\$)(?<dollars>[\s\S]+?)\$\$/,
  /\\\[(?<brackets>[\s\S]+?)\\\]/,
  /\\\((?<parentheses>[\s\S]+?)\\\)/,
  /(?<![\w$\\])\$(?<tight>(?![\s$])(?:\\.|[^\\$\n`])+?(?<![\s(/~,:;=–-]))\$(?![\w${])/,
  /(?<![\w$\\])\$ (?<loose>[^$\n`]*?[\\^_=][^$\n`]*?) \$(?![\w$])/,
]
  .map(({ source }) => source)
  .join('|')

/** A price followed by prose, as in `$5と$`, has letters of other scripts outside any `\text`. */
const isProse = (tex: string) => /[^\p{ASCII}\p{sc=Greek}\p{S}]/u.test(tex.replace(/\{[^{}]*\}/g, ''))

function mathIn(match: RegExpExecArray | null): MathToken | undefined {
  if (!match) return undefined
  const { dollars, brackets, parentheses, tight, loose } = match.groups ?? {}
  const text = dollars ?? brackets ?? parentheses ?? tight ?? loose ?? ''
  if ((tight ?? loose) && isProse(text)) return undefined
  return { type: 'math', raw: match[0], text: text.trim(), isDisplay: (dollars ?? brackets) !== undefined }
}

const mathAtStart = new RegExp(`^(?:${MATHS})`)

/** A formula that has lines of its own may hold lines that look like a list or a heading. */
const MATH_BLOCK =
  /^ {0,3}(?:\$\$(?<dollars>(?:(?!\$\$)[\s\S])+)\$\$|\\\[(?<brackets>(?:(?!\\\])[\s\S])+)\\\])[ \t]*(?:\n|$)/

const lastCharacter = (before: Token[]) => before.at(-1)?.raw.slice(-1) ?? ''
const plainMarkHere = new RegExp(PLAIN_MARKS, 'uy')

const EXTENSIONS: TokenizerExtension[] = [
  {
    name: 'mathBlock',
    level: 'block',
    start: (source) => source.slice(0, source.indexOf('\n\n') >>> 0).match(/\n {0,3}(?:\$\$|\\\[)[ \t]*\n/)?.index,
    tokenizer: (source) => mathIn(MATH_BLOCK.exec(source)),
  },
  {
    name: 'math',
    level: 'inline',
    start: (source) => source.match(/\$/)?.index,
    tokenizer: (source, before) =>
      source[0] === '$' && /[\w$]/.test(lastCharacter(before)) ? undefined : mathIn(mathAtStart.exec(source)),
  },
  {
    name: 'plainMark',
    level: 'inline',
    tokenizer(source, before) {
      const previous = lastCharacter(before)
      plainMarkHere.lastIndex = previous.length
      const raw = plainMarkHere.exec(previous + source.slice(0, 200))?.[0]
      return raw ? { type: 'escape', raw, text: raw } : undefined
    },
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

const notEmphasis = [new RegExp(`${CODE}|${MATHS}`, 'g'), new RegExp(PLAIN_MARKS, 'gu')]

const marked = new Marked(cjkFriendly(), {
  breaks: true,
  extensions: EXTENSIONS,
  hooks: {
    emStrongMask: (source) =>
      notEmphasis.reduce((text, pattern) => text.replace(pattern, (found) => found.replace(/[*_~]/g, '+')), source),
  },
  // Returning nothing turns a rule off, and returning false leaves it as it is.
  tokenizer: {
    html: () => undefined,
    tag: () => undefined,
    def: () => undefined,
    del: (source) => (source.startsWith('~~') ? false : undefined),
    // Any other backslash is more likely part of a path or a pattern.
    escape: (source) => (/^\\[\\.]/.test(source) ? undefined : false),
    table(source) {
      const table = Tokenizer.prototype.table.call(this, source)
      return table && keepsAllCells(table) ? table : undefined
    },
  },
})

/** Markdown drops the cells that a row has beyond the header's, so such a table stays text. */
function keepsAllCells({ raw, header }: Tokens.Table): boolean {
  const cellsIn = (line: string) => line.replace(/^\s*\||[\s|]*$/g, '').split(/(?<!\\)\|/).length
  return raw.split('\n').every((line) => cellsIn(line) <= header.length)
}

export const tokensOf = (markdown: string): Token[] => marked.lexer(markdown)
