import { type Chat, type Message, ownMessage, toolCall } from '../../../shared/chat.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import {
  addUsage,
  type Backend,
  type CallEvent,
  type ChatEvent,
  type FinishReason,
  PROGRESS,
  type Usage,
} from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { EMPTY_REPORT, foldReport } from '../../../shared/report.ts'
import type { Approval } from '../../state/approvals.ts'
import { CallLog } from './call-log.ts'
import type { Offered } from './offer.ts'
import { awaitingApproval, OUT_OF_ROUNDS, sentBack, withApprovalReminder, withAssistantSettings } from './prompt.ts'
import { runRound, type ServerCall } from './round.ts'
import type { ToolRunner } from './runner.ts'

/** What the model wrote in one round. */
interface RoundOutput {
  text: string
  /** Its text was kept from the caller, since it may claim what is not so. */
  held: boolean
  calls: CallEvent[]
  reason: FinishReason
}

/** What follows a round's output. */
type Step =
  | { name: 'run_tools'; calls: ServerCall[] }
  /** The model stopped with work still missing, and is told to do it. */
  | { name: 'send_back'; missing: string }
  | { name: 'finish'; missing?: string }

const NO_OUTPUT: RoundOutput = { text: '', held: false, calls: [], reason: 'stop' }
/** After this many rounds that ran nothing new, the model has to answer in words. */
const MAX_IDLE_ROUNDS = 2

/** One answer of an assistant, through all its rounds of tool calls. */
export class AssistantLoop {
  readonly #plan: { origin: string; interactive: boolean }
  readonly #config: AssistantConfig
  readonly #runner: ToolRunner
  readonly #model: Backend
  readonly #offered: Offered[]
  readonly #signal: AbortSignal
  readonly #log: CallLog
  /** What the rounds so far have added to the conversation. */
  readonly #added: Message[] = []
  #report = EMPTY_REPORT
  #usage: Usage = { prompt: 0, completion: 0 }
  /** Moved on by each wait for a person, which is not the model's time. */
  #startedAt = performance.now()
  #roundsLeft: number
  #idleRounds = 0
  #sendBacksLeft: number
  #hasWritten = false

  constructor(
    plan: { origin: string; interactive: boolean },
    config: AssistantConfig,
    runner: ToolRunner,
    model: Backend,
    offered: Offered[],
    signal: AbortSignal,
  ) {
    this.#plan = plan
    this.#config = config
    this.#runner = runner
    this.#model = model
    this.#offered = offered
    this.#signal = signal
    this.#log = new CallLog(config.done)
    this.#roundsLeft = config.maxRounds
    this.#sendBacksLeft = config.done ? 2 : 1
  }

  async *run(asked: Chat): AsyncGenerator<ChatEvent[]> {
    const settled = withAssistantSettings(asked, this.#config, this.#offered)
    try {
      yield* this.#rounds(withApprovalReminder(settled, this.#runner.unusedApprovals(), this.#offered))
    } catch (error) {
      // The person has to hear of it even if the machine that would have said so is the one that was lost.
      if (!this.#doubts.length) throw error
      const { code, message, details } = toFault(error)
      throw code === 'unfinished' ? error : new Fault(code, [message, ...this.#doubts].join(' '), details)
    }
  }

  async *#rounds(opening: Chat): AsyncGenerator<ChatEvent[]> {
    for (;;) {
      const chat = this.#nextChat(opening)
      const output = yield* this.#ask(chat)
      const step = this.#stepAfter(output, chat)
      if (step.name === 'finish') return yield this.#finish(chat, output, step.missing)
      if (step.name === 'send_back') this.#sendBack(output, step.missing)
      else {
        const awaited = yield* this.#runTools(output, step.calls)
        if (awaited) return yield this.#ending(chat, NO_OUTPUT, [awaitingApproval(awaited, this.#plan.origin)])
      }
    }
  }

  /** The caller's own `toolChoice` is about the first round alone. */
  #nextChat(opening: Chat): Chat {
    if (!this.#added.length) return opening
    return {
      ...opening,
      messages: [...opening.messages, ...this.#added],
      toolChoice: this.#roundsLeft ? undefined : 'none',
      spentMs: performance.now() - this.#startedAt,
    }
  }

  async *#ask(chat: Chat): AsyncGenerator<ChatEvent[], RoundOutput> {
    const output = { text: '', held: this.#log.missing !== undefined, calls: [] as CallEvent[] }
    let reason: FinishReason | undefined
    for await (const batch of this.#model(chat, this.#signal)) {
      const shown: ChatEvent[] = []
      for (const event of batch) {
        if (event.type === 'call') output.calls.push(event)
        else if (event.type === 'text') {
          if (!output.held) shown.push(output.text ? event : this.#paragraph(event.text))
          output.text += event.text
        } else if (event.type === 'finish') {
          reason = event.reason
          this.#report = foldReport(this.#report, event.report)
          this.#usage = addUsage(this.#usage, event.usage)
        } else shown.push(event)
      }
      yield shown.length ? shown : [PROGRESS]
    }
    if (!reason) throw new Fault('incomplete')
    return { ...output, reason }
  }

  #stepAfter(output: RoundOutput, { toolChoice }: Chat): Step {
    const calls = output.calls.flatMap((call) => {
      const tool = this.#offered.find(({ name }) => name === call.name)
      return tool ? [{ call, tool }] : []
    })
    if (calls.length && this.#roundsLeft) return { name: 'run_tools', calls }
    // Calls that are left are for the client's own tools, and the work goes on there.
    const missing = output.calls.length ? undefined : this.#log.missing
    const mayCall = this.#roundsLeft > 0 && this.#offered.length > 0 && toolChoice !== 'none'
    const mayRedo = mayCall && this.#sendBacksLeft > 0 && !this.#log.wasRefused && !this.#log.uncertain.length
    return missing && mayRedo ? { name: 'send_back', missing } : { name: 'finish', missing }
  }

  /** Returns the approval that the answer has to stop for, if there is one. */
  async *#runTools({ text }: RoundOutput, calls: ServerCall[]): AsyncGenerator<ChatEvent[], Approval | undefined> {
    const context = { runner: this.#runner, log: this.#log, interactive: this.#plan.interactive, signal: this.#signal }
    const round = yield* runRound(calls, context)
    if (round.awaited) return round.awaited
    const made = calls.map(({ call }) => toolCall(call.id, call.name, call.arguments))
    this.#added.push({ role: 'assistant', content: text, tool_calls: made }, ...round.results)
    this.#startedAt += round.waitedMs
    if (round.idle) this.#idleRounds++
    this.#roundsLeft = this.#idleRounds < MAX_IDLE_ROUNDS ? this.#roundsLeft - 1 : 0
    if (!this.#roundsLeft) this.#added.push(OUT_OF_ROUNDS)
    return undefined
  }

  #sendBack({ text }: RoundOutput, missing: string): void {
    this.#sendBacksLeft--
    this.#added.push(ownMessage('assistant', text), sentBack(missing))
    this.#report = foldReport(this.#report, { repairs: ['sent_back'] })
  }

  #finish(chat: Chat, output: RoundOutput, missing?: string): ChatEvent[] {
    const ending = this.#ending(chat, output, [...this.#doubts, ...(missing ? [`This is not done: ${missing}.`] : [])])
    if (!output.calls.length) this.#runner.answered()
    return ending
  }

  get #doubts(): string[] {
    return this.#log.uncertain.map(
      (tool) => `It is not known whether ${tool} took effect. Please check before you ask again.`,
    )
  }

  #paragraph(text: string): ChatEvent {
    const gap = this.#hasWritten ? '\n\n' : ''
    this.#hasWritten = true
    return { type: 'text', text: gap + text }
  }

  #ending({ format }: Chat, { text, held, calls, reason }: RoundOutput, notices: string[]): ChatEvent[] {
    // JSON has no place for a notice, and must not pass for success.
    if (format && notices.length) throw new Fault('unfinished', notices.join(' '))
    const paragraphs = [...(held && text ? [text] : []), ...notices].map((each) => this.#paragraph(each))
    return [...paragraphs, ...calls, { type: 'finish', reason, usage: this.#usage, report: this.#report }]
  }
}
