// Tells formulas from prices, and from brackets that are only escaped.
import type { TokenizerExtension } from 'marked'

export interface MathToken {
  type: 'math'
  raw: string
  text: string
  isDisplay: boolean
}

/** Outside a formula's dollars stands nothing that could be part of a price or of a variable's name. */
export const MATHS = [
  /(?<!\$)\$\$(?<dollars>[^$][\s\S]*?)\$\$(?!\$)/,
  /\\\[(?<brackets>[\s\S]+?)\\\]/,
  /\\\((?<parentheses>[\s\S]+?)\\\)/,
  /(?<![\w$\\])\$(?<dollar>[a-z](?=\$[a-z])|(?:\\.|[^\\$\n`])+(?=\$(?![\w${])))\$/,
]
  .map(({ source }) => source)
  .join('|')

const AT_START = new RegExp(`^(?:${MATHS})`)
/** A formula that has lines of its own may hold lines that look like a list or a heading, but no blank line. */
const BLOCK =
  /^ {0,3}(?:\$\$(?<dollars>(?:(?!\$\$|\n\n)[\s\S])+)\$\$|\\\[(?<brackets>(?:(?!\\\]|\n\n)[\s\S])+)\\\])[ \t]*(?:\n|$)/

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0

/** Without a mark of TeX's own it has to be a whole expression, with no words in it. */
const isFormula = (text: string) =>
  /[\\^_={}]/.test(text) ||
  !(
    /[a-z]{2}\s|\s[a-z]{2}|[^\P{L}\p{ASCII}\p{sc=Greek}]|[。、]|^[)/,.]|^[+–-]\s|[(/~,:;+–-]$|^\W*$/iu.test(text) ||
    count(text, /[([]/g) !== count(text, /[)\]]/g)
  )

function tokenOf(match: RegExpExecArray | null): MathToken | undefined {
  if (!match) return undefined
  const { dollars, brackets, parentheses, dollar } = match.groups ?? {}
  const text = (dollars ?? brackets ?? parentheses ?? dollar ?? '').trim()
  const isPrice =
    dollar !== undefined && (dollar.startsWith(' ') !== dollar.endsWith(' ') || /^ [\d\s.,]+$/.test(dollar))
  const isLabel = brackets !== undefined && /^(\d[\d\s,–-]*|\p{L}{2,})$/u.test(text)
  if (isPrice || isLabel || (parentheses === undefined && !isFormula(text))) return undefined
  return { type: 'math', raw: match[0], text, isDisplay: (dollars ?? brackets) !== undefined }
}

export const MATH_EXTENSIONS: TokenizerExtension[] = [
  {
    name: 'mathBlock',
    level: 'block',
    start: (source) => /^(?:[^\n]|\n(?!\n))*?(?=\n {0,3}(?:\$\$|\\\[)[ \t]*\n)/.exec(source)?.[0].length,
    tokenizer: (source) => tokenOf(BLOCK.exec(source)),
  },
  {
    name: 'math',
    level: 'inline',
    start: (source) => source.match(/\$/)?.index,
    tokenizer: (source, before) =>
      source[0] === '$' && /[\w$]/.test(before.at(-1)?.raw.at(-1) ?? '') ? undefined : tokenOf(AT_START.exec(source)),
  },
]
