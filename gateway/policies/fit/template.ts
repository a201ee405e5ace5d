// Gives a conversation the shape that a strict chat template wants. Each change stays in its place, so the cache holds.
import { EFFORTS, type Effort, type Message, ownMessage, type Part, textPart } from '../../../shared/chat.ts'
import type { Abilities } from '../../../shared/inventory.ts'

export type TemplateRules = Pick<Abilities, 'systemMessages' | 'alternates' | 'efforts'>

/** Every template that has levels is taken to have these, until it refuses one. */
const USUAL_EFFORTS: Effort[] = ['low', 'medium', 'high']

const partsOf = ({ content }: Message): Part[] => (Array.isArray(content) ? content : [textPart(content ?? '')])

/** `first` with the content of `second` after its own. */
function joined(first: Message, second: Message): Message {
  if (Array.isArray(first.content) || Array.isArray(second.content))
    return { ...first, ...second, content: [...partsOf(first), textPart('\n\n'), ...partsOf(second)] }
  return { ...first, ...second, content: [first.content, second.content].filter(Boolean).join('\n\n') }
}

const said = (text: string) => ownMessage('user', text)

const asNote = (message: Message): Message => ({
  ...[said('[A note from the system, not written by the user:]'), message, said('[End of the note.]')].reduce(joined),
  role: 'user',
})

function withSystemMessages(messages: Message[], allowed: NonNullable<Abilities['systemMessages']>): Message[] {
  const shaped: Message[] = []
  // Nothing may come between a call and its results.
  const waiting: Message[] = []
  for (const message of messages) {
    const isOpening =
      allowed === 'first' && shaped.length <= 1 && shaped[0]?.role !== 'user' && shaped[0]?.role !== 'assistant'
    if (message.role === 'tool') shaped.push(message)
    else if (message.role !== 'system') for (const each of [...waiting.splice(0), message]) shaped.push(each)
    else if (!isOpening) waiting.push(asNote(message))
    else shaped[0] = shaped[0] ? joined(shaped[0], message) : message
  }
  return shaped.concat(waiting)
}

function alternating(messages: Message[]): Message[] {
  const shaped: Message[] = []
  for (const message of messages) {
    const last = shaped.at(-1)
    if (last?.role === message.role && message.role !== 'tool' && !last.tool_calls) {
      shaped[shaped.length - 1] = joined(last, message)
      continue
    }
    if (message.role === 'assistant' && (!last || last.role === 'system')) shaped.push(ownMessage('user', '(Begin.)'))
    if (message.role === 'user' && last?.role === 'tool') shaped.push(ownMessage('assistant', '(I have the results.)'))
    shaped.push(message)
  }
  return shaped
}

/** The same list if it needs no change, so that it can travel as the bytes that it came in. */
export function inTemplateShape(messages: Message[], { systemMessages, alternates }: TemplateRules): Message[] {
  // A system message in the middle breaks the alternation too.
  const allowed = systemMessages ?? (alternates ? 'first' : undefined)
  if (!allowed) return messages
  const ordered = withSystemMessages(messages, allowed)
  const shaped = alternates ? alternating(ordered) : ordered
  return isSame(shaped, messages) ? messages : shaped
}

const isSame = (one: Message[], other: Message[]) =>
  one.length === other.length && one.every((message, index) => message === other[index])

/** The nearest level that the template takes, or the higher of two. With none, it is only told to think. */
export function effortFor(wanted: Effort, { efforts = USUAL_EFFORTS }: TemplateRules): Effort | true {
  const distance = (effort: Effort) => Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted) - 0.1)
  return efforts.toSorted((a, b) => distance(a) - distance(b))[0] ?? true
}

/**
 * What to try after a template has refused a request, or undefined if nothing more would change it.
 * `objection` is what the engine's message points to, where it points to anything.
 */
export function stricterRules(
  rules: TemplateRules,
  { messages, think }: { messages: Message[]; think?: Effort | boolean },
  objection?: string,
): TemplateRules | undefined {
  const reshaping = (...tries: TemplateRules[]) => tries.find((each) => inTemplateShape(messages, each) !== messages)
  const withoutLevel = () =>
    typeof think === 'string'
      ? { efforts: (rules.efforts ?? [...USUAL_EFFORTS, 'xhigh' as const]).filter((each) => each !== think) }
      : undefined
  const [first, none, alternates] = [
    { systemMessages: 'first' },
    { systemMessages: 'none' },
    { alternates: true },
  ] as const
  if (objection === 'think') return withoutLevel()
  if (objection === 'system') return reshaping(first, none)
  if (objection === 'roles') return reshaping(first, alternates)
  return reshaping(first, alternates)
}
