// A conversation as a Markdown file, in the person's language.
import { type Answer, type Entry, passedOver, type Question } from '../../shared/api/conversations.ts'
import { inCode, receiptLine } from '../../shared/receipt.ts'
import { sourcesLine } from '../../shared/sources.ts'
import { routeLabel } from '../../shared/wording.ts'
import { send } from '../api.ts'
import { t } from '../language.ts'
import { earlyEndOf, failureOf } from './endings.ts'

const PHOTO_MS = 120_000

const quoted = (notes: (string | undefined)[]) => notes.flatMap((note) => (note ? `> ${note}` : []))

async function dataUrlOf(path: string): Promise<string> {
  const photo = await (await send('GET', path, undefined, AbortSignal.timeout(PHOTO_MS))).blob()
  const reader = new FileReader()
  reader.readAsDataURL(photo)
  await new Promise((resolve) => reader.addEventListener('loadend', resolve))
  return String(reader.result)
}

async function questionBlocks({ text, photos, documents = [] }: Question, chatPath: string): Promise<string[]> {
  const urls = await Promise.all(photos.map((id) => dataUrlOf(`${chatPath}/photos/${id}`)))
  const notes = documents.map(({ name }) => t('export.attached', { name: inCode(name) }))
  return [`## ${t('chat.you')}`, text, ...quoted(notes), ...urls.map((url) => `![${t('chat.photo')}](${url})`)]
}

function answerBlocks(answer: Answer): string[] {
  const { model, text, end, report = {} } = answer
  const label = routeLabel(t, report)
  const writer = report.model ?? model
  const ending = end ? (failureOf(answer) ?? earlyEndOf(answer)) : t('export.unfinished')
  const notes = [receiptLine(t, report), sourcesLine(t, report), ending]
  return [`## ${label ? `${writer} (${label})` : writer}`, text, ...quoted(notes)]
}

export async function download(title: string, entries: Entry[], chatPath: string): Promise<void> {
  const blocks = [`# ${title}`]
  for (const entry of entries)
    if (entry.role === 'user') blocks.push(...(await questionBlocks(entry, chatPath)))
    else blocks.push(...answerBlocks(entry === entries.at(-1) ? entry : passedOver(entry)))
  const href = URL.createObjectURL(new Blob([blocks.filter(Boolean).join('\n\n'), '\n'], { type: 'text/markdown' }))
  // The browser replaces what its system allows in no file name.
  Object.assign(document.createElement('a'), { href, download: `${title.slice(0, 60)}.md` }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
