import { type Message, toolCall } from './chat.ts'
import type { WriteOutcome } from './receipt.ts'
import type { Source } from './sources.ts'

/** One call that an assistant made. It has no `result` while it runs or waits, or if its answer broke off. */
export interface Step {
  id: string
  tool: string
  arguments: string
  /** The same for the calls of one reply. */
  round?: number
  result?: string
  failed?: boolean
  /** Its `result` is the gateway's word to the model, and not the tool's. */
  notRun?: boolean
  /** The passages that a library's result holds. */
  sources?: Source[]
  /** Of a write that has a result. */
  outcome?: WriteOutcome
  /** Set while it, or a call before it in the same reply, waits for the person. */
  approvalId?: string
}

export const UNKNOWN_RESULT = 'It is not known whether this call took effect. Do not repeat it; tell the user to check.'

/** Steps as a model is shown them. `place` keeps their ids apart from those of other answers. */
export const messagesOfSteps = (steps: Step[], place: string | number): Message[] =>
  steps.flatMap(({ tool, arguments: text, result }, index): Message[] => {
    const id = `call_${place}_${index}`
    const content = result ?? UNKNOWN_RESULT
    return [
      { role: 'assistant', content: '', tool_calls: [toolCall(id, tool, text)] },
      { role: 'tool', tool_call_id: id, content },
    ]
  })
