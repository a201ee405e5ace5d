// Decides whether something that reads as a call was meant as one.
import type { Conversation } from '../conversation.ts'
import type { Toolbox } from '../toolbox.ts'
import type { WrittenCall } from './forms/form.ts'
import type { Passage } from './passage.ts'

export interface Found extends Passage {
  source: string
  /** The end of the prose before it. */
  leadIn: string
}

export interface Rescue {
  text: string
  /** The held text with its calls left in. */
  verbatim: string
  calls: WrittenCall[]
  /** A model's own call token showed what it meant. */
  marked: boolean
  /** A call was begun, and is broken or cut off. */
  broken: boolean
  /** The text is nothing but a call, and may be the answer that the user asked for. */
  doubtful: boolean
}

const EXAMPLE =
  /\b(example|for instance|e\.g\.|sample|looks? like|would (be|look|call|use|write|send)|you (can|could|would) (call|use|write|send|run)|(will not|won't|do not|don't|never|refuse to) (run|execute|call)|beispiel|exemple|ejemplo)|例え?ば|[のる]例|例如|示例|예시|예를 들/i

/** Whether the user may well have wanted to see a call, rather than have one made. */
function mayWantText({ calls, sign }: Found, tools: Toolbox, conversation: Conversation): boolean {
  if (conversation.asksForJson || (sign === 'code' && conversation.asksForCode)) return true
  return calls.some(({ name }) => conversation.namesTool(tools.find(name)?.name ?? name))
}

const isUnknown = ({ calls, sign }: Found, tools: Toolbox) =>
  sign !== 'marked' && calls.length > 0 && !calls.some(({ name }) => tools.find(name))

/** What can be told without the rest of the reply. */
export function isSurelyText(found: Found, tools: Toolbox, conversation: Conversation): boolean {
  const { sign, leadIn, source } = found
  if (conversation.isFromToolResult(source)) return true
  const wary = () => mayWantText(found, tools, conversation)
  if (isUnknown(found, tools) && (leadIn || wary())) return true
  if (!leadIn) return false
  const introduced = EXAMPLE.test(leadIn.trimEnd().split('\n').at(-1) ?? '')
  if (sign === 'marked') return introduced && (wary() || conversation.asksForExample)
  return sign === 'shown' || introduced || wary() || conversation.asksForExample
}

/** `held` starts with the first call found, and runs to the end of the reply. */
export function weigh(held: (string | Found)[], tools: Toolbox, conversation: Conversation, spoke: boolean): Rescue {
  const verbatim = held.map((part) => (typeof part === 'string' ? part : part.source)).join('')
  const found = held.filter((part) => typeof part !== 'string')
  const prose = held.filter((part) => typeof part === 'string').join('')
  const explained = prose.trim() !== ''
  const marked = found.some(({ sign }) => sign === 'marked')
  const asText = { text: verbatim, verbatim, calls: [], marked, broken: false, doubtful: false }
  const wary = found.some((each) => mayWantText(each, tools, conversation) || isUnknown(each, tools))
  const isExample = marked
    ? explained && (conversation.asksForExample || (spoke && wary))
    : explained && (wary || conversation.asksForExample || found.some(({ sign }) => sign !== 'plain'))
  if (!found.length || isExample) return asText
  if (!marked && (wary || conversation.forbidsRunning)) return { ...asText, doubtful: true }
  // Beside marked calls, an unmarked one is the model talking about them.
  const meant = found.filter(({ sign }) => !marked || sign === 'marked')
  const broken = meant.some(({ calls }) => !calls.length)
  return { ...asText, text: explained ? prose : '', calls: meant.flatMap(({ calls }) => calls), broken }
}
