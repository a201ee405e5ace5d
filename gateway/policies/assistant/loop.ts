import type { Chat } from '../../../shared/chat.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import {
  addUsage,
  type Backend,
  type CallEvent,
  type ChatEvent,
  type FinishEvent,
  type Report,
  reportOf,
  type Usage,
} from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import type { Caller } from '../../access/index.ts'
import { toolCall } from '../../api/dialects/common/history.ts'
import { Ledger } from './call-log.ts'
import type { Offered } from './offer.ts'
import { awaitingApproval, dressed, OUT_OF_ROUNDS, remindOfApprovals, sentBack, shrinkResults } from './prompt.ts'
import { type Job, runRound } from './round.ts'
import { Runner, type Workshop } from './runner.ts'

export interface TurnOptions {
  caller: Caller
  origin: string
  /** The client can answer approvals while it waits. */
  interactive: boolean
  turnMs: number
  context?: number
  model: Backend
  /** Begins in the cloud. Unset if this turn must stay home. */
  cloud?: Backend
}

interface Reply {
  text: string
  /** Its text was kept from the caller, since it may claim what is not so. */
  held: boolean
  calls: CallEvent[]
  finish?: FinishEvent
}

/** One answer of an assistant, through all its rounds of tool calls. */
export class Turn {
  readonly #workshop: Workshop
  readonly #name: string
  readonly #config: AssistantConfig
  readonly #options: TurnOptions
  readonly #ledger: Ledger
  readonly #report: Report = { route: 'local', reason: null, repairs: [], shed: 0 }
  #usage: Usage = { prompt: 0, completion: 0 }
  #deadline: number
  #spoke = false

  constructor(workshop: Workshop, name: string, config: AssistantConfig, options: TurnOptions) {
    this.#workshop = workshop
    this.#name = name
    this.#config = config
    this.#options = options
    this.#ledger = new Ledger(config.done)
    this.#deadline = performance.now() + options.turnMs
  }

  async *run(asked: Chat, offered: Offered[], signal: AbortSignal): AsyncGenerator<ChatEvent[]> {
    try {
      yield* this.#rounds(asked, offered, signal)
    } catch (error) {
      // The person has to hear of it even if the machine that would have said so is the one that was lost.
      if (!this.#doubts.length) throw error
      const { code, message, details } = toFault(error)
      throw code === 'unfinished' ? error : new Fault(code, [message, ...this.#doubts].join(' '), details)
    }
  }

  get #doubts(): string[] {
    return this.#ledger.uncertain.map(
      (tool) => `It is not known whether ${tool} took effect. Please check before you ask again.`,
    )
  }

  async *#rounds(asked: Chat, offered: Offered[], signal: AbortSignal): AsyncGenerator<ChatEvent[]> {
    const { caller, interactive, origin, context } = this.#options
    const { approvals, runs } = this.#workshop
    const ledger = this.#ledger
    const runner = new Runner(this.#workshop, caller, this.#name, this.#config)
    const chat = dressed(asked, this.#config, offered)
    const { messages } = chat
    const approved = approvals.of(caller).filter(({ state, assistant }) => state === 'once' && assistant === this.#name)
    remindOfApprovals(messages, approved, offered)
    let roundsLeft = this.#config.maxRounds
    let sendBacks = this.#config.done ? 2 : 1

    for (let idleRounds = 0; ; chat.toolChoice = roundsLeft ? undefined : 'none') {
      const reply = yield* this.#ask({ ...chat, messages: [...messages] }, signal)
      const jobs = reply.calls.flatMap((call): Job[] => {
        const tool = offered.find(({ name }) => name === call.name)
        return tool ? [{ call, tool }] : []
      })
      if (jobs.length && roundsLeft) {
        const round = yield* runRound(jobs, { runner, ledger, approvals, interactive, signal })
        if (round.awaited)
          return yield this.#ending(chat, { text: '', held: false, calls: [] }, [
            awaitingApproval(round.awaited, origin),
          ])
        const calls = jobs.map(({ call }) => toolCall(call.id, call.name, call.arguments))
        const latest = messages.push({ role: 'assistant', content: reply.text, tool_calls: calls })
        messages.push(...round.results)
        this.#report.shed += shrinkResults(chat, latest, context)
        this.#deadline += round.waitedMs
        roundsLeft = round.idle && ++idleRounds > 1 ? 0 : roundsLeft - 1
        if (!roundsLeft) messages.push(OUT_OF_ROUNDS)
        continue
      }
      // Calls that are left are for the client's own tools, and the turn goes on there.
      const missing = reply.calls.length ? undefined : ledger.missing
      const mayRedo =
        roundsLeft && offered.length && chat.toolChoice !== 'none' && !ledger.wasRefused && !ledger.uncertain.length
      if (missing && mayRedo && sendBacks-- > 0) {
        messages.push({ role: 'assistant', content: reply.text }, sentBack(missing))
        this.#report.repairs.push('sent_back')
        continue
      }
      const notices = this.#doubts
      if (missing) notices.push(`This is not done: ${missing}.`)
      const ending = this.#ending(chat, reply, notices)
      if (!reply.calls.length) runs.close(caller.identity, this.#name)
      return yield ending
    }
  }

  async *#ask(chat: Chat, signal: AbortSignal): AsyncGenerator<ChatEvent[], Reply> {
    const { model, cloud } = this.#options
    const backend = cloud && performance.now() > this.#deadline ? cloud : model
    const reply: Reply = { text: '', held: this.#ledger.missing !== undefined, calls: [] }
    for await (const batch of backend(chat, signal)) {
      const out: ChatEvent[] = []
      for (const event of batch) {
        if (event.type === 'call') reply.calls.push(event)
        else if (event.type === 'finish') reply.finish = event
        else if (event.type !== 'text') out.push(event)
        else {
          if (!reply.held) out.push(reply.text ? event : this.#paragraph(event.text))
          reply.text += event.text
        }
      }
      yield out.length ? out : [{ type: 'progress' }]
    }
    if (!reply.finish) throw new Fault('incomplete')
    this.#note(reply.finish)
    return reply
  }

  /** If any round left the house, the answer says so. */
  #note(finish: FinishEvent): void {
    const { route, reason, repairs, shed } = reportOf(finish)
    const report = this.#report
    if (route === 'cloud' || (reason && report.route === 'local')) Object.assign(report, { route, reason })
    report.repairs.push(...repairs)
    report.shed = Math.max(report.shed, shed)
    this.#usage = addUsage(this.#usage, finish.usage)
  }

  #paragraph(text: string): ChatEvent {
    const gap = this.#spoke ? '\n\n' : ''
    this.#spoke = true
    return { type: 'text', text: gap + text }
  }

  #ending({ format }: Chat, { text, held, calls, finish }: Reply, notices: string[]): ChatEvent[] {
    // JSON has no place for a notice, and must not pass for success.
    if (format && notices.length) throw new Fault('unfinished', notices.join(' '))
    const paragraphs = [...(held && text ? [text] : []), ...notices].map((each) => this.#paragraph(each))
    const report = { ...this.#report, repairs: [...new Set(this.#report.repairs)] }
    return [...paragraphs, ...calls, { type: 'finish', reason: finish?.reason ?? 'stop', usage: this.#usage, report }]
  }
}
