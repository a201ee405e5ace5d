import type { Chat } from '../../../shared/chat.ts'
import { addUsage, append, type Backend, type ChatEvent, PROGRESS, type Usage } from '../../../shared/events.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import type { Abilities } from '../../../shared/inventory.ts'
import { WorkBudget } from '../../../shared/work.ts'
import { Fitting } from '../fit/fitting.ts'
import { showsToolResults } from '../fit/tool-role.ts'
import { type Complaint, unreadableCall } from './complaint.ts'
import { Draft } from './draft.ts'
import { History } from './history.ts'
import { type Delivery, Judge, type Verdict } from './judge.ts'
import { Toolbox } from './toolbox.ts'

export interface GuardTarget {
  /** `learn` changes this object. */
  abilities: Abilities
  learn(found: Partial<Abilities>): void
  /** Whether there is time for a retry to think first. */
  mayThink(): boolean
}

const MAX_RETRIES = 2
/** Requests that an engine may refuse before it generates anything. */
const MAX_REFITS = 6
const ROOM_TO_THINK = 2048

/**
 * Fits a request to the model, and lets through only calls and answers that fit the caller's schemas.
 * `onWork` is told of the steps that this takes.
 */
export const guard =
  (backend: Backend, target: GuardTarget, onWork?: (steps: number) => void): Backend =>
  (chat, signal) =>
    chat.fill ? backend(chat, signal) : new Guarded(backend, target, new WorkBudget(onWork), chat, signal).run()

class Guarded {
  readonly #backend: Backend
  readonly #target: GuardTarget
  /** All tries share it. */
  readonly #work: WorkBudget
  readonly #chat: Chat
  readonly #signal: AbortSignal
  readonly #tools: Toolbox
  readonly #history: History
  readonly #fitting: Fitting
  readonly #repairs: string[] = []
  #usage?: Usage
  #refits = 0
  /** The caller has been given prose, which a retry must not say again. */
  #spoke = false

  constructor(backend: Backend, target: GuardTarget, work: WorkBudget, chat: Chat, signal: AbortSignal) {
    this.#backend = backend
    this.#target = target
    this.#work = work
    this.#chat = chat
    this.#signal = signal
    this.#tools = new Toolbox(chat.tools)
    this.#history = new History(chat.messages)
    this.#fitting = new Fitting(chat, target.abilities)
  }

  async *run(): AsyncGenerator<ChatEvent[]> {
    const judge = new Judge(this.#chat, this.#tools, this.#history, this.#target.abilities)
    let last: Verdict = {}
    for (let retries = 0; ; ) {
      let draft: Draft | undefined
      let tail: ChatEvent[] = []
      let verdict: Verdict
      try {
        if (this.#needsProbe) await this.#probe()
        const { chat, enveloped } = this.#work.run(() => this.#fitting.request(last.complaint))
        const current = this.#newDraft(enveloped, last.complaint)
        draft = current
        for await (const batch of this.#backend(last.complaint ? this.#thinking(chat) : chat, this.#signal)) {
          tail = this.#work.run(() => current.take(batch))
          this.#spoke ||= tail.some(({ type }) => type === 'text')
          if (draft.finish) break
          yield tail.length ? tail : [PROGRESS]
          tail = []
        }
        if (!draft.finish) throw new Fault('incomplete')
        this.#usage = this.#usage ? addUsage(this.#usage, draft.finish.usage) : draft.finish.usage
        verdict = this.#afterRetry(last, draft) ?? this.#work.run(() => judge.verdict(current))
      } catch (error) {
        const fault = toFault(error)
        if (!draft?.received && this.#refit(fault)) continue
        if (fault.code !== 'engine_parse_error') throw fault
        verdict = { complaint: unreadableCall() }
      }

      const { complaint, delivery } = verdict
      if (delivery && (!complaint || (retries === MAX_RETRIES && !complaint.failure))) {
        yield this.#ending(tail, delivery, draft)
        return
      }
      if (tail.length) yield tail
      if (complaint?.failure && retries === MAX_RETRIES)
        throw new Fault(complaint.failure.code, complaint.failure.message)
      this.#repairs.push(`retry_${complaint?.code}`)
      last = verdict
      retries++
    }
  }

  get #needsProbe(): boolean {
    const { tools, toolRole } = this.#target.abilities
    return tools && toolRole === undefined && this.#chat.messages.some(({ role }) => role === 'tool')
  }

  async #probe(): Promise<void> {
    this.#target.learn({ toolRole: await showsToolResults(this.#backend, this.#chat.model, this.#signal) })
  }

  #newDraft(enveloped: boolean, complaint?: Complaint): Draft {
    const { format, toolChoice, think } = this.#chat
    const mustCall = toolChoice === 'required' || typeof toolChoice === 'object'
    return new Draft(this.#tools, this.#history, {
      streams: !complaint && !format && !mustCall,
      showsReasoning: !complaint || (think !== false && !this.#spoke),
      enveloped,
    })
  }

  #thinking(chat: Chat): Chat {
    const { abilities, mayThink } = this.#target
    const helps = abilities.thinking && !chat.think && (chat.maxTokens ?? Infinity) >= ROOM_TO_THINK && mayThink()
    return helps ? { ...chat, think: true } : chat
  }

  /** A reply that would have done as it was is replaced only by a call that is surely meant. */
  #afterRetry({ complaint, delivery }: Verdict, { native, rescue }: Draft): Verdict | undefined {
    if (!complaint || complaint.failure || native.length) return undefined
    const trustsText = complaint.code !== 'unmarked_call' || (this.#fitting.prompted && rescue.marked)
    return trustsText && rescue.calls.length ? undefined : { delivery }
  }

  /** Learns from an engine's refusal. Returns whether the next request will differ. */
  #refit({ code, details: { param } }: Fault): boolean {
    if (++this.#refits > MAX_REFITS) return false
    if (code === 'context_length_exceeded') return this.#work.run(() => this.#fitting.squeeze())
    if (code !== 'unsupported') return false
    if (param === 'format') return this.#fitting.dropFormat()
    if (param !== 'tools' || this.#fitting.prompted) return false
    this.#target.learn({ tools: false })
    return this.#fitting.prompted
  }

  #ending(events: ChatEvent[], { text, calls, repairs }: Delivery, draft?: Draft): ChatEvent[] {
    const repeatsItself = this.#spoke && !draft?.options.streams
    if (text && !(repeatsItself && calls.length))
      append(events, { type: 'text', text: repeatsItself ? `\n\n${text}` : text })
    const reason = draft?.finish?.reason ?? 'stop'
    const all = new Set([...this.#fitting.repairs, ...this.#repairs, ...repairs])
    events.push(...calls, {
      type: 'finish',
      reason: calls.length ? 'tool_calls' : reason === 'tool_calls' ? 'stop' : reason,
      usage: this.#usage ?? { prompt: 0, completion: 0 },
      report: { repairs: [...all], shed: this.#fitting.shed },
    })
    return events
  }
}
