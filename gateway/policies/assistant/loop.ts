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
import { type Missing, mayHaveChanged, type Receipt, receiptLine, unfinishedNotice } from '../../../shared/receipt.ts'
import { EMPTY_REPORT, foldReport } from '../../../shared/report.ts'
import type { Approval } from '../../state/approvals.ts'
import { CallLog } from './call-log.ts'
import { takeEarlierTries, takeSteps } from './earlier-work.ts'
import type { Offered } from './offer.ts'
import type { AssistantPlan } from './plan.ts'
import { awaitingApproval, OUT_OF_ROUNDS, sentBack } from './prompt.ts'
import { type RoundContext, runRound, type ServerCall, serverCall } from './round.ts'
import type { ToolRunner } from './runner.ts'
import { WriteList } from './write-list.ts'

/** What the model wrote in one round. */
interface RoundOutput {
  text: string
  /** Its text was kept from the caller, since it may claim what is not so. */
  held: boolean
  calls: CallEvent[]
  reason: FinishReason
}

/** What follows a round's output. */
type NextStep =
  | { name: 'run_tools'; calls: ServerCall[] }
  /** The model stopped with work still missing, and is told to do it. */
  | { name: 'send_back'; missing: Missing }
  | { name: 'finish'; missing?: Missing }

const NO_OUTPUT: RoundOutput = { text: '', held: false, calls: [], reason: 'stop' }
/** After this many rounds that ran nothing new, the model has to answer in words. */
const MAX_IDLE_ROUNDS = 2

interface LoopParts {
  plan: AssistantPlan
  config: AssistantConfig
  runner: ToolRunner
  model: Backend
  offered: Offered[]
  ungranted: Receipt['ungranted']
  signal: AbortSignal
}

/** One answer of an assistant, through all its rounds of tool calls. */
export class AssistantLoop {
  readonly #plan: AssistantPlan
  readonly #model: Backend
  readonly #offered: Offered[]
  readonly #context: RoundContext
  /** What the rounds so far have added to the conversation. */
  readonly #added: Message[] = []
  #report = EMPTY_REPORT
  #usage: Usage = { prompt: 0, completion: 0 }
  /** Moved on by each wait for a person, which is not the model's time. */
  #startedAt = performance.now()
  #roundsLeft: number
  #idleRounds = 0
  #sendBacksLeft: number
  #hasText: boolean

  constructor({ plan, config, runner, model, offered, ungranted, signal }: LoopParts) {
    const { resumed, conversationId } = plan.sending
    const readOnly = offered.every(({ info }) => info.readOnly) || undefined
    const writes = new WriteList({ readOnly, ungranted }, resumed?.writes)
    // A stored answer need not wait: it ends, and is resumed when its person has decided.
    const waits = plan.interactive && !conversationId
    this.#plan = plan
    this.#model = model
    this.#offered = offered
    this.#context = { runner, log: new CallLog(config.done), writes, waits, signal }
    this.#roundsLeft = config.maxRounds
    this.#sendBacksLeft = config.done ? 2 : 1
    this.#hasText = resumed?.hasText ?? false
  }

  /** `searches` are run before the model is first asked, and take none of its rounds. */
  async *run(asked: Chat, searches: CallEvent[]): AsyncGenerator<ChatEvent[]> {
    const { writes } = this.#context
    const { resumed } = this.#plan.sending
    const { events, messages, waiting } = resumed
      ? takeSteps(this.#context, this.#offered, resumed.steps)
      : takeEarlierTries(this.#context, this.#offered, asked.messages)
    this.#added.push(...messages)
    yield [...events, ...writes.status]
    try {
      if (searches.length && !resumed) {
        this.#roundsLeft++
        yield* this.#runTools(NO_OUTPUT, this.#serverCalls(searches))
      }
      yield* this.#rounds(asked, waiting)
    } catch (error) {
      // An app may show nothing but the error, and the person has to hear what was changed.
      const { code, message, details } = toFault(error)
      if (this.#plan.interactive || !writes.receipt.writes.some(mayHaveChanged)) throw error
      throw new Fault(code, `${message}\n${receiptLine(this.#plan.say, writes.receipt)}`, details)
    }
  }

  /** `waiting` are calls that the model made before an approval stopped it. */
  async *#rounds(opening: Chat, waiting: CallEvent[]): AsyncGenerator<ChatEvent[]> {
    for (let given = waiting.length ? { ...NO_OUTPUT, calls: waiting } : undefined; ; given = undefined) {
      const chat = this.#nextChat(opening)
      const output = given ?? (yield* this.#ask(chat))
      const step = this.#stepAfter(output, chat)
      if (step.name === 'finish') return yield this.#finish(chat, output, step.missing)
      if (step.name === 'send_back') {
        this.#sendBack(output, step.missing)
        continue
      }
      const awaited = yield* this.#runTools(
        output,
        step.calls,
        given && this.#plan.sending.resumed?.steps.at(-1)?.round,
      )
      const forClient = output.calls.filter((call) => !step.calls.some((each) => each.call === call))
      if (!awaited && !forClient.length) continue
      const { origin, sending, say } = this.#plan
      const notices = awaited && !sending.conversationId ? [awaitingApproval(say, awaited, origin)] : []
      const reason = forClient.length ? 'tool_calls' : 'stop'
      return yield this.#ending(chat, { ...NO_OUTPUT, calls: forClient, reason }, notices)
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
    const output = { text: '', held: this.#context.log.missing !== undefined, calls: [] as CallEvent[] }
    let reason: FinishReason | undefined
    for await (const batch of this.#model(chat, this.#context.signal)) {
      const shown: ChatEvent[] = []
      for (const event of batch) {
        if (event.type === 'call') output.calls.push(event)
        else if (event.type === 'text') {
          if (!output.held) shown.push(output.text ? event : this.#paragraph(event.text))
          output.text += event.text
        } else if (event.type === 'finish') {
          reason = event.reason
          this.#report = foldReport(foldReport(this.#report, event.report), this.#context.log.sources)
          this.#usage = addUsage(this.#usage, event.usage)
        } else shown.push(event)
      }
      yield shown.length ? shown : [PROGRESS]
    }
    if (!reason) throw new Fault('incomplete')
    return { ...output, reason }
  }

  #serverCalls(calls: CallEvent[]): ServerCall[] {
    return calls.flatMap((call) => {
      const tool = this.#offered.find(({ name }) => name === call.name)
      return tool ? serverCall(call, tool) : []
    })
  }

  #stepAfter(output: RoundOutput, { toolChoice }: Chat): NextStep {
    const { log } = this.#context
    const calls = this.#serverCalls(output.calls)
    if (calls.length && this.#roundsLeft) return { name: 'run_tools', calls }
    // Calls that are left are for the client's own tools, and the work goes on there.
    const missing = output.calls.length ? undefined : log.missing
    const mayCall = this.#roundsLeft > 0 && this.#offered.length > 0 && toolChoice !== 'none'
    const mayRedo = mayCall && this.#sendBacksLeft > 0 && !log.wasRefused
    return missing && mayRedo ? { name: 'send_back', missing } : { name: 'finish', missing }
  }

  /** Returns the approval that the answer has to stop for, if there is one. */
  async *#runTools(
    { text }: RoundOutput,
    calls: ServerCall[],
    resumedRound?: number,
  ): AsyncGenerator<ChatEvent[], Approval | undefined> {
    const round = yield* runRound(calls, this.#context, resumedRound)
    if (round.awaited) return round.awaited
    const made = calls.map(({ call }) => toolCall(call.id, call.name, call.arguments, call.signature))
    this.#added.push({ role: 'assistant', content: text, tool_calls: made }, ...round.results)
    this.#startedAt += round.waitedMs
    if (round.idle) this.#idleRounds++
    this.#roundsLeft = this.#idleRounds < MAX_IDLE_ROUNDS ? this.#roundsLeft - 1 : 0
    if (!this.#roundsLeft) this.#added.push(OUT_OF_ROUNDS)
    return undefined
  }

  #sendBack({ text }: RoundOutput, missing: Missing): void {
    this.#sendBacksLeft--
    this.#added.push(ownMessage('assistant', text), sentBack(missing))
    this.#report = foldReport(this.#report, { repairs: ['sent_back'] })
  }

  #finish(chat: Chat, output: RoundOutput, missing?: Missing): ChatEvent[] {
    const { runner, writes } = this.#context
    const made = writes.receipt.writes
    // JSON has no place for a receipt, and must not pass for success.
    if (chat.format && made.some(({ outcome }) => outcome === 'unknown'))
      throw new Fault('unfinished', 'The outcome of a write is not known.')
    const { sending, say } = this.#plan
    // A stored answer holds no sentence of ours, so that it can be read in any language.
    if (sending.conversationId) this.#report = foldReport(this.#report, { unfinished: missing })
    const ending = this.#ending(
      chat,
      output,
      missing && !sending.conversationId ? [unfinishedNotice(say, missing)] : [],
    )
    if (!output.calls.length && made.some(mayHaveChanged)) runner.answered()
    return ending
  }

  #paragraph(text: string): ChatEvent {
    const gap = this.#hasText ? '\n\n' : ''
    this.#hasText = true
    return { type: 'text', text: gap + text }
  }

  #ending({ format }: Chat, { text, held, calls, reason }: RoundOutput, notices: string[]): ChatEvent[] {
    // JSON has no place for a notice, and must not pass for success.
    if (format && notices.length) throw new Fault('unfinished', notices.join(' '))
    const paragraphs = [...(held && text ? [text] : []), ...notices].map((each) => this.#paragraph(each))
    return [...paragraphs, ...calls, { type: 'finish', reason, usage: this.#usage, report: this.#report }]
  }
}
