import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { copy } from '../ui/toast.tsx'

/** micromark escapes HTML and empties links with unsafe schemes. */
const OPTIONS = { extensions: [gfm()], htmlExtensions: [gfmHtml()] }

function rendered(markdown: string): DocumentFragment {
  // Nothing in a template loads or runs.
  const template = document.createElement('template')
  template.innerHTML = micromark(markdown, OPTIONS)
  const { content } = template
  const element = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, fields: Partial<HTMLElementTagNameMap[Tag]>) =>
    Object.assign(document.createElement(tag), fields)
  // An image's address could carry the conversation to a stranger, so it is only ever a link.
  for (const image of content.querySelectorAll('img'))
    image.replaceWith(
      element('a', { href: image.getAttribute('src') ?? '', textContent: `[Image: ${image.alt || 'link'}]` }),
    )
  for (const link of content.querySelectorAll('a'))
    Object.assign(link, { target: '_blank', rel: 'noopener noreferrer' })
  for (const block of content.querySelectorAll('table, pre')) {
    const frame = element('div', { className: block.tagName === 'PRE' ? 'code' : 'scrolls' })
    block.replaceWith(frame)
    frame.append(block)
    if (block.tagName === 'PRE')
      frame.append(
        element('button', { type: 'button', textContent: 'Copy', onclick: () => copy(block.textContent ?? '') }),
      )
  }
  return content
}

/** Splits at blank lines outside fences, where what is before can no longer change. */
function blocksOf(markdown: string): string[] {
  const blocks = ['']
  let fence: string | undefined
  let afterBlank = false
  for (const line of markdown.split('\n')) {
    if (afterBlank && !fence && /^\S/.test(line)) blocks.push('')
    const marks = /^\s*(`{3,}|~{3,})/.exec(line)?.[1]
    if (marks) fence = fence ? (marks.startsWith(fence) ? undefined : fence) : marks
    blocks[blocks.length - 1] += `${line}\n`
    afterBlank = !line.trim()
  }
  return blocks
}

function Block({ markdown }: { markdown: string }) {
  const ref = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => ref.current?.replaceChildren(rendered(markdown)), [markdown])
  return <div ref={ref} />
}

/** While it grows, only its last block is parsed again. */
export const Markdown = ({ text, growing }: { text: string; growing: boolean }) => (
  <div class="markdown" dir="auto">
    {(growing ? blocksOf(text) : [text]).map((markdown, index) => (
      <Block key={index} markdown={markdown} />
    ))}
  </div>
)
