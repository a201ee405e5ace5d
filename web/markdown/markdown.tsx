// Tokens become elements one by one, so nothing that a model writes is ever parsed as HTML.
import type { MarkedToken, Token, Tokens } from 'marked'
import { type ComponentChildren, h } from 'preact'
import { useErrorBoundary, useMemo, useRef } from 'preact/hooks'
import { t } from '../language.ts'
import { CodeBlock } from './code.tsx'
import { Formula } from './formula.tsx'
import type { MathToken } from './maths.ts'
import { tokensOf } from './tokens.ts'

const UNSETTLED_BLOCKS = 4

function character(entity: string): string {
  const text = new DOMParser().parseFromString(`.${entity}`, 'text/html').body.textContent.slice(1)
  // HTML also takes the start of an unknown name for a known one.
  return text.length > 2 ? entity : text
}

/** An address that can't be opened safely stays text. */
function Link({ token: { href, raw }, children }: { token: Tokens.Link | Tokens.Image; children: ComponentChildren }) {
  if (!/^(https?:\/\/|mailto:|tel:)/i.test(href)) return raw
  return (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  )
}

function Table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[], tag: 'th' | 'td') => (
    <tr>{cells.map(({ align, tokens }) => h(tag, { class: align ?? undefined }, <div>{all(tokens)}</div>))}</tr>
  )
  return (
    <div class="scrolls" dir="auto" tabIndex={0}>
      <table>
        <thead>{row(header, 'th')}</thead>
        <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
      </table>
    </div>
  )
}

const all = (tokens: Token[] = []): ComponentChildren => tokens.map((token) => one(token as MarkedToken | MathToken))

function one(token: MarkedToken | MathToken): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null
    case 'text':
      return token.tokens ? all(token.tokens) : token.text.replace(/&#?\w+;/g, character)
    case 'escape':
      return token.text
    case 'paragraph':
      return <p>{all(token.tokens)}</p>
    case 'heading':
      return h(`h${Math.min(6, token.depth + 1)}`, null, all(token.tokens))
    case 'blockquote':
      return <blockquote dir="auto">{all(token.tokens)}</blockquote>
    case 'list':
      return h(
        token.ordered ? 'ol' : 'ul',
        { dir: 'auto', start: token.ordered ? token.start : undefined },
        all(token.items),
      )
    case 'list_item':
      return <li value={Number.parseInt(token.raw, 10) || undefined}>{all(token.tokens)}</li>
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ '
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, all(token.tokens))
    case 'br':
    case 'hr':
      return h(token.type, null)
    case 'codespan':
      return <code>{token.text}</code>
    case 'code':
      return <CodeBlock text={token.text} language={token.lang} />
    case 'math':
      return <Formula {...token} />
    case 'table':
      return <Table {...token} />
    case 'link':
      return <Link token={token}>{all(token.tokens)}</Link>
    // An image's address could carry the conversation to a stranger, so it is only ever a link.
    case 'image':
      return <Link token={token}>{t('markdown.image', { name: token.text })}</Link>
    default:
      return token.raw
  }
}

const Block = ({ token }: { token: Token }) => useMemo(() => all([token]), [token.raw, t.locale])

/** While a text grows, only its last blocks are read again. */
function useTokens(text: string): Token[] {
  const settled = useRef({ text: '', tokens: [] as Token[] })
  if (!text.startsWith(settled.current.text)) settled.current = { text: '', tokens: [] }
  const before = settled.current
  const fresh = tokensOf(text.slice(before.text.length))
  const done = fresh.slice(0, -UNSETTLED_BLOCKS)
  const grown = before.text + done.map(({ raw }) => raw).join('')
  if (text.startsWith(grown)) settled.current = { text: grown, tokens: [...before.tokens, ...done] }
  return [...before.tokens, ...fresh]
}

const Blocks = ({ text }: { text: string }) =>
  useTokens(text.replaceAll('\r\n', '\n')).map((token, index) => <Block key={index} token={token} />)

/** A runaway model can nest quotations more deeply than a browser can follow. */
export function Markdown({ text }: { text: string }) {
  const [error] = useErrorBoundary()
  return <div class="markdown">{error ? <p class="passage">{text}</p> : <Blocks text={text} />}</div>
}
