import { type Message, type Prompt, textOf } from '../../../shared/chat.ts'
import { estimateMessage, estimatePrompt, estimateText, toolsJson } from '../../../shared/tokens.ts'
import type { KeptPrompt } from '../../state/store/tables/hosts.ts'

const MOST_KEPT = 32
/** A message is known by its start and its length. That is cheap, and a wrong guess costs only time. */
const MARKED_CHARACTERS = 24

/** So many messages of each prompt are stored. */
const STORED_MESSAGES = 4

export type Reader = Pick<KeptPrompt, 'engine' | 'model' | 'person'>
type Outline = KeptPrompt['outline']

function markOf({ role }: Message, text: string): number {
  let mark = role.length
  for (let at = 0; at < MARKED_CHARACTERS && at < text.length; at++)
    mark = (Math.imul(mark, 31) + text.charCodeAt(at)) | 0
  return mark
}

const outlines = new WeakMap<Message[], Omit<Required<Outline>, 'tools'>>()

function outlineOf({ messages, tools }: Prompt): Required<Outline> {
  let outline = outlines.get(messages)
  if (!outline) {
    const texts = messages.map(textOf)
    outline = {
      marks: messages.map((each, index) => markOf(each, texts[index] as string)),
      lengths: texts.map(({ length }) => length),
    }
    outlines.set(messages, outline)
  }
  return { ...outline, tools: tools ? toolsJson(tools).length : 0 }
}

/** The tokens with which a prompt begins like a kept one. Templates put the tools near the start. */
function sharedTokens(prompt: Prompt, { outline, tokens }: KeptPrompt): number {
  const own = outlineOf(prompt)
  if (own.tools !== outline.tools) return 0
  const { marks, lengths } = outline
  const beginsAlike = (index: number) =>
    marks ? own.marks[index] === marks[index] : own.lengths[index] === lengths[index]
  const hasSameStart = prompt.messages[0]?.role !== 'system' || beginsAlike(0)
  let shared = prompt.tools && hasSameStart ? estimateText(toolsJson(prompt.tools)) : 0
  for (const [index, message] of prompt.messages.entries()) {
    if (!marks && index === STORED_MESSAGES) return Math.min(tokens, estimatePrompt(prompt))
    if (!beginsAlike(index)) break
    const [length = 0, keptLength = 0] = [own.lengths[index], lengths[index]]
    shared += estimateMessage(message) * Math.min(1, (keptLength + 1) / (length + 1))
    if (length !== keptLength) break
  }
  return Math.min(Math.round(shared), tokens)
}

/** The latest prompt of each recent conversation on a host. */
export class RecentPrompts {
  /** The newest is last. */
  readonly #kept = new Map<string, KeptPrompt>()

  get all(): KeptPrompt[] {
    return [...this.#kept.values()]
  }

  /**
   * A Durable Object forgets after ten idle seconds, which is less than a pause in a conversation. Marks are left out,
   * since a short message could be guessed from its mark.
   */
  get stored(): KeptPrompt[] {
    const cut = ({ tools, lengths }: Outline) => ({ tools, lengths: lengths.slice(0, STORED_MESSAGES) })
    return this.all.map((each) => ({ ...each, outline: cut(each.outline) }))
  }

  restore(stored: KeptPrompt[]): void {
    for (const [index, each] of stored.toSorted((a, b) => a.at - b.at).entries()) this.#kept.set(String(index), each)
  }

  /** A model that is unloaded takes its cache with it. */
  keepOnly(isLoaded: (reader: Reader) => boolean): void {
    for (const [conversation, each] of this.#kept) if (!isLoaded(each)) this.#kept.delete(conversation)
  }

  has(conversation: string): boolean {
    return this.#kept.has(conversation)
  }

  note(conversation: string, reader: Reader, prompt: Prompt, tokens = estimatePrompt(prompt)): void {
    if (!this.#kept.delete(conversation)) this.#dropContinued(reader, prompt)
    this.#kept.set(conversation, { ...reader, outline: outlineOf(prompt), tokens, at: Date.now() })
    if (this.#kept.size <= MOST_KEPT) return
    // The person who has most loses one, so that nobody's conversation is forgotten for another's many.
    const [most = []] = [...Map.groupBy(this.#kept, ([, { person }]) => person.split('/')[0]).values()].sort(
      (a, b) => b.length - a.length,
    )
    this.#kept.delete(most[0]?.[0] ?? '')
  }

  /** The person's own prompt among the newest that this one goes on from, and whose slot it will therefore get. */
  continued(prompt: Prompt, { engine, model, person }: Reader, room?: number): KeptPrompt | undefined {
    const isOwn = (each: KeptPrompt) => each.person === person && each.model === model
    return this.latest(engine, room).findLast((each) => isOwn(each) && sharedTokens(prompt, each) > each.tokens / 2)
  }

  /** A first message that grows as it is typed changes its conversation's name. */
  #dropContinued(reader: Reader, prompt: Prompt): void {
    const earlier = this.continued(prompt, reader)
    for (const [conversation, each] of this.#kept) if (each === earlier) this.#kept.delete(conversation)
  }

  /** The newest on one engine, as many as it has room for. */
  latest(engine: string, room = MOST_KEPT): KeptPrompt[] {
    return this.all.filter((each) => each.engine === engine).slice(-room)
  }

  /** How much of the prompt's start is the same as in one of those. */
  tokensOf(prompt: Prompt, { engine, model }: Omit<Reader, 'person'>, room?: number): number {
    const sameModel = this.latest(engine, room).filter((each) => each.model === model)
    return Math.max(0, ...sameModel.map((each) => sharedTokens(prompt, each)))
  }
}
