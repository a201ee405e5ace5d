// Writes attachments into a prompt: whole where they fit, and otherwise the passages that suit the question.
import {
  hasFile,
  type Message,
  type Part,
  startsExchange,
  textOf,
  textPart,
  withTextParts,
} from '../../../shared/chat.ts'
import type { DocumentText, Section } from '../../../shared/documents.ts'
import type { Backend } from '../../../shared/events.ts'
import { passagesOf } from '../../../shared/passages.ts'
import { placeOf, type Source, type Sources, unreadPagesNote } from '../../../shared/sources.ts'
import { folded, soughtTerms } from '../../../shared/terms.ts'
import { estimateDocument, estimateText } from '../../../shared/tokens.ts'
import { contains, scanned, spend } from '../../../shared/work.ts'

/** What cutting and folding a character costs. */
const STEPS_A_CHARACTER = 1
const SATURATION = 1.2
/** "And what does it cost?" means nothing without the question before it. */
const EARLIER_QUESTION_WEIGHT = 0.4

/** In tokens. */
export interface DocumentRoom {
  whole: number
  passages: number
}

export interface WithDocuments extends Sources {
  messages: Message[]
  tokens: number
}

interface Attached {
  part: Part
  name: string
  document: DocumentText
}

const attachedIn = ({ content }: Message): Attached[] =>
  (Array.isArray(content) ? content : []).flatMap((part) =>
    part.type === 'file' && part.file.document ? { part, name: part.file.filename, document: part.file.document } : [],
  )

/** Its text must not be able to end its own frame. */
const framed = (name: string, text: string) =>
  `<document name=${JSON.stringify(name)}>\n${text.replace(/<(\/?document)/gi, '< $1')}\n</document>`

function wholeText({ name, document }: Attached): string {
  const pages = document.sections.map(({ text, page }, index, all) =>
    page && page !== all[index - 1]?.page ? `[page ${page}]\n${text}` : text,
  )
  return framed(name, [...pages, unreadPagesNote(document) ?? []].flat().join('\n\n'))
}

/** BM25. A term is sought as a part of the text, which also finds it inside a compound or before an ending. */
function scoresOf(texts: string[], questions: string[]): number[] {
  const scores = texts.map(() => 0)
  for (const [age, question] of questions.entries())
    for (const term of soughtTerms(question)) {
      const counts = texts.map((text) => (contains(text, term) ? scanned(text).split(term, 9).length - 1 : 0))
      const holders = counts.filter(Boolean).length
      const weight =
        (age ? EARLIER_QUESTION_WEIGHT : 1) * Math.log(1 + (texts.length - holders + 0.5) / (holders + 0.5))
      for (const [index, count] of counts.entries())
        (scores[index] as number) += (weight * count) / (count + SATURATION)
    }
  return scores
}

/** Takes from each list in turn its first item that is not taken yet. */
function* inTurns<Item>(lists: Item[][]): Generator<Item> {
  const taken = new Set<Item>()
  const turns = new Set(lists.map((list) => list.values().filter((item) => !taken.has(item))))
  while (turns.size)
    for (const turn of turns) {
      const { done, value } = turn.next()
      if (done) turns.delete(turn)
      else {
        taken.add(value)
        yield value
      }
    }
}

/**
 * In reading order. `questions` are the latest first. A document that comes with the latest is what it is about, whatever
 * its words, so it gets a share for its own best passages and one for its start.
 */
function bestPassages(documents: Attached[], questions: Message[], tokens: number): Source[] {
  const passages = documents.flatMap(({ part, name, document: { sections } }) => {
    spend(STEPS_A_CHARACTER * sections.reduce((sum, { text }) => sum + text.length, 0))
    return passagesOf(sections).map((passage, number) => {
      return { part, number, source: { path: name, ...passage }, written: writtenPassage(name, passage) }
    })
  })
  const fresh = questions.slice(0, 1).flatMap(attachedIn)
  const asked = (fresh.length ? questions.slice(0, 1) : questions).map(textOf)
  const scores = scoresOf(
    passages.map(({ written }) => folded(written)),
    asked,
  )
  const scoreOf = new Map(passages.map((each, index) => [each, scores[index] as number]))
  const ranked = passages.toSorted((a, b) => (scoreOf.get(b) ?? 0) - (scoreOf.get(a) ?? 0) || a.number - b.number)
  const shares = [ranked, passages].flatMap((list) =>
    fresh.map(({ part }) => list.filter((each) => each.part === part)),
  )
  const chosen = new Set<(typeof passages)[number]>()
  let left = tokens
  for (const each of inTurns([ranked, ...shares])) {
    left -= estimateText(each.written)
    if (left < 0 && chosen.size) break
    chosen.add(each)
  }
  return passages.filter((each) => chosen.has(each)).map(({ source }) => source)
}

const writtenPassage = (name: string, passage: Section) => `[${placeOf(name, passage)}]\n${passage.text}`

/** The newest have the first claim on the room. */
function thoseThatFit(all: Attached[], room: DocumentRoom): Attached[] {
  const total = all.reduce((sum, { document }) => sum + estimateDocument(document), 0)
  let left = total <= room.whole ? total : room.whole - room.passages
  return all.toReversed().filter(({ document }) => {
    const size = estimateDocument(document)
    if (size > left) return false
    left -= size
    return true
  })
}

/**
 * A whole document stays where it was attached, and so stays cached. Passages go with the latest question, which is
 * never left out.
 */
export function withDocuments(messages: Message[], room: DocumentRoom): WithDocuments {
  const all = messages.flatMap(attachedIn)
  const whole = thoseThatFit(all, room)
  const long = all.filter((each) => !whole.includes(each))
  const questions = messages.filter(startsExchange).slice(-2).reverse()
  const sources = long.length ? bestPassages(long, questions, room.passages) : []
  const excerpts = [...Map.groupBy(sources, ({ path }) => path)].map(([name, passages]) =>
    textPart(
      framed(
        name,
        ['(Only these passages are shown.)', ...passages.map((each) => writtenPassage(name, each))].join('\n\n'),
      ),
    ),
  )
  const texts = new Map([
    ...whole.map((each) => [each.part, wholeText(each)] as const),
    ...long.map(({ part, name }) => [part, `[${name} is attached. It is too long to be shown whole.]`] as const),
  ])
  const asked = questions[0] ?? messages.at(-1)
  const written = messages.map((message) => {
    const added = message === asked ? excerpts : []
    if (!added.length && !attachedIn(message).length) return message
    const parts = Array.isArray(message.content) ? message.content : [textPart(textOf(message))]
    return withTextParts(message, [
      ...added,
      ...parts.map((part) => (texts.has(part) ? textPart(texts.get(part) as string) : part)),
    ])
  })
  return {
    messages: written,
    tokens: [...texts.values(), ...sources.map(({ text }) => text)].reduce((sum, text) => sum + estimateText(text), 0),
    sources,
    partlySeen: all.filter((each) => long.includes(each) || each.document.unreadPages?.length).map(({ name }) => name),
  }
}

/** With the guard off, nothing is fitted. */
export const withWholeDocuments =
  (backend: Backend): Backend =>
  (chat, signal) => {
    if (!chat.messages.some(hasFile)) return backend(chat, signal)
    return backend(
      { ...chat, messages: withDocuments(chat.messages, { whole: Infinity, passages: 0 }).messages },
      signal,
    )
  }
