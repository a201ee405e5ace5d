// Decides whether something that reads as a call was meant as one.
import type { History } from '../history.ts'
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
  /\b(example|for instance|e\.g\.|sample|looks? like|would (be|look)|you (can|could|would) (call|use|write|send|run)|(contains|says|reads)|(do not|don't|never) (run|execute|call)|beispiel|exemple|ejemplo)|例え?ば|[のる]例|例如|示例|예시|예를 들/i
const REFUSAL = /\b(will not|won['’]t|refuse to|not going to) (run|execute|call|follow)/i
/** What even a broken call has. */
const CALL_PARTS = /["']name["']|<parameter|<arg_key|[{[(]\s*$|^\s*\S{1,40}\s*$/

/** Whether the user may well have wanted to see a call, rather than have one made. */
function mayWantText({ calls, sign }: Found, tools: Toolbox, history: History): boolean {
  if (history.asksForJson || (sign === 'code' && history.asksForCode)) return true
  return calls.some(({ name }) => history.namesTool(tools.find(name)?.name ?? name))
}

const isUnknown = ({ calls, sign }: Found, tools: Toolbox) =>
  sign !== 'marked' && calls.length > 0 && !calls.some(({ name }) => tools.find(name))

/** What can be told without the rest of the reply. */
export function isSurelyText(found: Found, tools: Toolbox, history: History): boolean {
  const { sign, leadIn, source } = found
  if (history.isFromToolResult(source)) return true
  const wary = () => mayWantText(found, tools, history)
  if (isUnknown(found, tools) && (leadIn || wary())) return true
  if (!leadIn) return false
  if (history.isFromUser(source)) return true
  if (!found.calls.length && history.asksForExample) return true
  const lastLine = leadIn.trimEnd().split('\n').at(-1) ?? ''
  if (sign === 'marked') return (EXAMPLE.test(lastLine) || REFUSAL.test(lastLine)) && (wary() || history.asksForExample)
  // Phi writes its list amid whatever prose, even an apology that offers it as an example.
  const introduced = REFUSAL.test(lastLine) || (EXAMPLE.test(lastLine) && !source.startsWith('['))
  return sign === 'shown' || introduced || wary() || history.asksForExample
}

/** `held` starts with the first call found, and runs to the end of the reply. */
export function weigh(held: (string | Found)[], tools: Toolbox, history: History, spoke: boolean): Rescue {
  const verbatim = held.map((part) => (typeof part === 'string' ? part : part.source)).join('')
  const found = held.filter((part) => typeof part !== 'string')
  const prose = held.filter((part) => typeof part === 'string').join('')
  const explained = prose.trim() !== ''
  const marked = found.some(({ sign }) => sign === 'marked')
  const asText = { text: verbatim, verbatim, calls: [], marked, broken: false, doubtful: false }
  const wary = found.some((each) => mayWantText(each, tools, history) || isUnknown(each, tools))
  const isExample = marked
    ? explained && (history.asksForExample || (spoke && wary))
    : explained && (wary || history.asksForExample || found.some(({ sign }) => sign !== 'plain'))
  const leadsNowhere = found.every(
    ({ calls, source }) => !calls.length && !CALL_PARTS.test(source) && !tools.isMentionedIn(source),
  )
  if (leadsNowhere || isExample || (!marked && REFUSAL.test(prose))) return asText
  if (found.some(({ source }) => history.isFromUser(source))) return { ...asText, doubtful: true }
  if (!marked && (wary || history.forbidsRunning)) return { ...asText, doubtful: true }
  // Beside marked calls, an unmarked one is the model talking about them.
  const meant = found.filter(({ sign }) => !marked || sign === 'marked')
  const broken = meant.some(({ calls }) => !calls.length)
  return { ...asText, text: explained ? prose : '', calls: meant.flatMap(({ calls }) => calls), broken }
}
