import type { Aids } from '../../../shared/aids.ts'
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
import { howMeant } from './meant.ts'
import { opensThought } from './open-thought.ts'
import type { Asking } from './question.ts'
import { Toolbox } from './toolbox.ts'

export interface GuardTarget {
  aids: Aids
  /** `learn` changes this object. */
  abilities: Abilities
  learn(found: Partial<Abilities>): void
  /** Whether there is time for a retry to think first. */
  mayThink(): boolean
}

export interface GuardOptions {
  /** Is told of the steps that the guard's work takes. */
  onWork?: (steps: number) => void
  /** The caller sees nothing before the end, so all text may wait for it. */
  whole?: boolean
  /** The caller shortens its own history, and so is told when that is too long. */
  compacts?: boolean
}

const MAX_RETRIES = 2
/** Requests that an engine may refuse before it generates anything. */
const MAX_REFITS = 8
const ROOM_TO_THINK = 2048

/** Fits a request to the model, and lets through only calls and answers that fit the caller's schemas. */
export const guard =
  (backend: Backend, target: GuardTarget, options: GuardOptions = {}): Backend =>
  (chat, signal) =>
    chat.fill ? backend(chat, signal) : new Guarded(backend, target, options, chat, signal).run()

class Guarded {
  readonly #backend: Backend
  readonly #target: GuardTarget
  /** All tries share it. */
  readonly #work: WorkBudget
  readonly #options: GuardOptions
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

  constructor(backend: Backend, target: GuardTarget, options: GuardOptions, chat: Chat, signal: AbortSignal) {
    this.#backend = backend
    this.#target = target
    this.#work = new WorkBudget(options.onWork)
    this.#options = options
    this.#chat = chat
    this.#signal = signal
    this.#tools = new Toolbox(chat.tools)
    this.#history = new History(chat.messages)
    this.#fitting = new Fitting(chat, target.abilities, {
      prefersPrompt: target.aids.prompted,
      compacts: options.compacts,
    })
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
          yield tail.length ? tail : [{ type: 'progress', of: draft.begunAs }]
          tail = []
        }
        if (!draft.finish) throw new Fault('incomplete')
        this.#count(draft.finish.usage)
        if (Object.keys(this.#fitting.namedRules).length) this.#target.learn(this.#fitting.namedRules)
        const hasOpenThought = this.#target.abilities.opensThought !== false && draft.endsUnopenedThought
        if (hasOpenThought && !draft.options.streams) draft = this.#work.run(() => current.readAgain(tail))
        if (hasOpenThought || draft.rescue.doubtful) yield [...tail.splice(0), PROGRESS]
        if (hasOpenThought && draft === current) await this.#probeThoughts()
        if (draft.rescue.doubtful && !(await this.#isMeant(draft, chat))) draft.keepAsText()
        const finished = draft
        verdict = this.#afterRetry(last, draft) ?? this.#work.run(() => judge.verdict(finished))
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

  /** Text that has been streamed can't be taken back, but the model's later replies can be read rightly from their start. */
  async #probeThoughts(): Promise<void> {
    if (this.#target.abilities.opensThought) return
    const found = await opensThought(this.#asking, this.#chat.model)
    if (found !== undefined) this.#target.learn({ opensThought: found })
  }

  get #asking(): Asking {
    const { abilities } = this.#target
    return { backend: this.#backend, abilities, signal: this.#signal, onUsage: (usage) => this.#count(usage) }
  }

  /** An agent takes `prompt` for the size of its history, and would compact after every retry if that held them all. */
  #usageFor(last?: Usage): Usage {
    const all = this.#usage ?? { prompt: 0, completion: 0 }
    if (!this.#options.compacts || !last) return all
    return { ...last, completion: all.completion, unshown: all.prompt - last.prompt }
  }

  #count(usage: Usage): void {
    this.#usage = this.#usage ? addUsage(this.#usage, usage) : usage
  }

  /** Whether calls that stand amid prose are to be made. `sent` is the chat that the draft answers. */
  async #isMeant(draft: Draft, sent: Chat): Promise<boolean> {
    if (this.#chat.toolChoice === 'none') return false
    if (draft.native.length) return this.#work.run(() => draft.onlyRepeatsItsCalls)
    const isMeant = (await howMeant(this.#asking, sent, draft.written, this.#tools)) > this.#target.aids.meant
    if (!isMeant) this.#repairs.push('kept_as_text')
    return isMeant
  }

  get #needsProbe(): boolean {
    const { toolRole, grammar } = this.#target.abilities
    if (toolRole !== undefined || this.#fitting.prompted) return false
    const { messages, tools } = this.#chat
    // Between two rounds it would push the prompt out of the cache, so an engine that is known to have one gets it first.
    return (grammar && tools !== undefined) || messages.some(({ role }) => role === 'tool')
  }

  async #probe(): Promise<void> {
    this.#target.learn({ toolRole: await showsToolResults(this.#backend, this.#chat.model, this.#signal) })
  }

  #newDraft(enveloped: boolean, complaint?: Complaint): Draft {
    const { format, toolChoice, think } = this.#chat
    const mustCall = toolChoice === 'required' || typeof toolChoice === 'object'
    return new Draft(this.#tools, this.#history, {
      streams: !complaint && !format && !mustCall && !this.#options.whole,
      showsReasoning: !complaint || (think !== false && !this.#spoke),
      enveloped,
      isStructured: format !== undefined,
      opensThought: this.#target.abilities.opensThought === true && think !== false,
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
    return rescue.calls.length ? undefined : { delivery }
  }

  /** Learns from an engine's refusal. Returns whether the next request will differ. */
  #refit({ code, details: { param } }: Fault): boolean {
    if (++this.#refits > MAX_REFITS) return false
    if (code === 'context_length_exceeded') return this.#work.run(() => this.#fitting.squeeze())
    if (code !== 'unsupported') return false
    if (param === 'format') return this.#fitting.dropGrammar()
    if (param?.startsWith('template')) return this.#work.run(() => this.#fitting.reshape(param.split('.')[1]))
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
      usage: this.#usageFor(draft?.finish?.usage),
      ...(draft?.finish?.stop && { stop: draft.finish.stop }),
      report: { repairs: [...all], shed: this.#fitting.shed, ...this.#fitting.sources },
    })
    return events
  }
}
