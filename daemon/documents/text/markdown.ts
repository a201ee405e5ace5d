// Cuts Markdown at its headings, and changes nothing in it.
import { MAX_TEXT_CHARACTERS } from '../../../shared/documents.ts'
import { oneLine } from '../blocks.ts'
import { textTooLong } from '../refusals.ts'
import { SectionWriter } from '../sections.ts'
import { decode } from './decode.ts'

const FRONT_MATTER = /^---\n(?!\n).*?\n---\n/s
/** A fence may open in a list's item. */
const FENCE = /^\s*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?!.*`)|~{3,})/
const HASHES = /^ {0,3}(#{1,6})[ \t]/
const UNDERLINE = /^ {0,3}(=+|-+)\s*$/
/** A list, quotation, table, tag, rule or indented code, which a line of dashes does not make a heading. */
const OTHER_BLOCK = /^(?: {4}|\t| {0,3}(?:[>|<]|[-*+]\s|\d{1,9}[.)]\s|[-*_]{3}))/

function headingAt(lines: string[], index: number) {
  const [before = '', line = '', after = ''] = [lines[index - 1], lines[index], lines[index + 1]]
  const [marks, hashes] = HASHES.exec(line) ?? []
  if (marks && hashes) return { level: hashes.length, title: oneLine(line.slice(marks.length)).replace(/ #+$/, '') }
  if (before.trim() || !line.trim() || OTHER_BLOCK.test(line) || !UNDERLINE.test(after)) return undefined
  return { level: after.includes('=') ? 1 : 2, title: oneLine(line) }
}

export function read(bytes: Buffer) {
  const text = decode(bytes)
  if (text.length > MAX_TEXT_CHARACTERS) throw textTooLong()
  const writer = new SectionWriter()
  const frontMatter = FRONT_MATTER.exec(text)?.[0] ?? ''
  writer.write(frontMatter)
  const lines = text.slice(frontMatter.length).split(/(?<=[\n\r])/)
  let fence: string | undefined
  for (const [index, line] of lines.entries()) {
    if (fence) {
      if (line.trim().startsWith(fence) && /^(`+|~+)$/.test(line.trim())) fence = undefined
    } else {
      fence = FENCE.exec(line)?.[1]
      const heading = fence ? undefined : headingAt(lines, index)
      if (heading) writer.startHeading(heading.level, heading.title)
    }
    writer.write(line)
  }
  return writer.finish()
}
