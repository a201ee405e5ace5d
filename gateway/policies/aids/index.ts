// Helps a small model to choose between calling and answering. docs/guard.md has the reasons, and docs/eval.md the figures.
import type { Aids } from '../../../shared/aids.ts'
import { type Chat, hasFile, hasImage, isFromPerson, type Message, textOf } from '../../../shared/chat.ts'
import { addUsage, type Backend, type ChatEvent, finishOf, PROGRESS, type Usage } from '../../../shared/events.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { withInstruction } from '../fit/prompted.ts'
import { type GuardOptions, type GuardTarget, guard } from '../guard/index.ts'
import { askYesOrNo, SHORT_PROMPT_TOKENS } from '../guard/question.ts'
import { doCallsFit, doToolsFit } from './looks.ts'

const STEADY = { temperature: 0.2 }
const SAMPLING = /^(temperature|top_[pk]|min_p|typical_p|seed|mirostat|dynatemp)/
const REMINDER =
  '(If one of the tools is made for this, reply only with the call, and never guess its result. If it needs a value that I have not given, ask me. If no tool fits, answer in my language.)'

const CLAIM_NOTHING =
  "Words alone do nothing and know nothing current. If you call no tool, never say that you did or found something: say what you can't do."

type Batches = AsyncGenerator<ChatEvent[]>

/** The guard, and around it the aids that this model gets. */
export function aided(engine: Backend, target: GuardTarget, options: GuardOptions = {}): Backend {
  return (chat, signal) =>
    mayHelp(chat, target.aids)
      ? new Aided(engine, target, options, chat, signal).run()
      : guard(engine, target, options)(chat, signal)
}

/**
 * Only the first step after a question is in doubt, and only where the choice is the model's. A look may push the prompt
 * out of the engine's cache, so a long prompt gets none.
 */
function mayHelp(chat: Chat, { steady, reminder, secondLook }: Aids): boolean {
  const { tools, toolChoice = 'auto', format, messages } = chat
  if (!tools?.length || toolChoice !== 'auto' || format) return false
  if (!steady && reminder === false && secondLook === false) return false
  const last = messages.at(-1)
  const isAllText = !messages.some((each) => hasImage(each) || hasFile(each))
  return last !== undefined && isFromPerson(last) && isAllText && estimatePrompt(chat) <= SHORT_PROMPT_TOKENS
}

function steadied(chat: Chat): Chat {
  const isSet = Object.entries(chat.params).some(([name, value]) => value != null && SAMPLING.test(name))
  return isSet || chat.think ? chat : { ...chat, params: { ...chat.params, ...STEADY } }
}

function reminded({ messages, ...chat }: Chat): Chat {
  const question = messages.at(-1) as Message
  return { ...chat, messages: messages.with(-1, { ...question, content: `${textOf(question)}\n\n${REMINDER}` }) }
}

const begins = (batch: ChatEvent[], what: 'text' | 'call') =>
  batch.some((event) => event.type === what || (event.type === 'progress' && event.of === what))

class Aided {
  readonly #engine: Backend
  readonly #target: GuardTarget
  readonly #options: GuardOptions
  readonly #chat: Chat
  readonly #signal: AbortSignal
  readonly #repairs: string[] = []
  /** Of the looks, and of replies that were not used. */
  #usage: Usage = { prompt: 0, completion: 0 }
  /** The caller has been given words or thoughts of this reply, so it is too late for another. */
  #isShown = false

  constructor(engine: Backend, target: GuardTarget, options: GuardOptions, chat: Chat, signal: AbortSignal) {
    this.#engine = engine
    this.#target = target
    this.#options = options
    this.#chat = chat
    this.#signal = signal
  }

  /** The first try is for a call. If words come instead, it is stopped, and what follows depends on a look. */
  async *run(): Batches {
    const { steady, reminder } = this.#target.aids
    const forCall = steady ? steadied(this.#chat) : this.#chat
    const stoppedAt = yield* this.#try(forCall, reminder !== false || forCall !== this.#chat)
    if (!stoppedAt) return
    yield [PROGRESS]
    // A model that thinks weighs the matter itself, and is prone to loop at a low temperature.
    const fits =
      stoppedAt === 'words' &&
      reminder !== false &&
      ((await this.#score(doToolsFit(this.#chat))) ?? -Infinity) > reminder
    if (fits) this.#repairs.push('reminder')
    yield* this.#try(fits ? reminded(forCall) : this.#chat, false)
  }

  /** Returns what a first try was stopped at, if it was. */
  async *#try(chat: Chat, isFirst: boolean): AsyncGenerator<ChatEvent[], 'words' | 'thought' | undefined> {
    for await (const batch of this.#guarded(chat)) {
      const hasCalls = batch.some(({ type }) => type === 'call')
      const thinks = batch.some(({ type }) => type === 'reasoning')
      const isOver = finishOf(batch) !== undefined
      if (isFirst && thinks && !isOver && chat !== this.#chat) return 'thought'
      this.#isShown ||= thinks
      if (isFirst && !hasCalls && !this.#isShown && begins(batch, 'text')) {
        this.#count(finishOf(batch)?.usage)
        return 'words'
      }
      if (hasCalls && !this.#isShown) {
        yield [PROGRESS]
        if ((await this.#isDoubtful(batch)) && (yield* this.#answerInstead(batch))) return undefined
      }
      this.#isShown ||= batch.some(({ type }) => type === 'text')
      yield this.#withOurPart(batch)
    }
    return undefined
  }

  /** A first step, such as listing a folder, does not itself give what was asked for, and so scores low. */
  async #isDoubtful(batch: ChatEvent[]): Promise<boolean> {
    const { messages, tools = [] } = this.#chat
    const { secondLook } = this.#target.aids
    // A system prompt may order such a step, and a small model can't judge that.
    if (secondLook === false || messages.some(({ role }) => role === 'system')) return false
    const calls = batch.filter((event) => event.type === 'call')
    const called = tools.map((tool) => tool.function).filter(({ name }) => calls.some((call) => call.name === name))
    const isLow = async (question: Message[]) => ((await this.#score(question)) ?? Infinity) < secondLook
    // The other tools may take the next steps, so then they must fit no better together.
    return (
      (await isLow(doCallsFit(messages, called, calls))) &&
      (called.length === tools.length || isLow(doToolsFit(this.#chat)))
    )
  }

  /**
   * Asks in the other way, where words are a choice of their own beside calls. If the model begins a call again, the
   * first one stands. Returns whether it answered in words.
   */
  async *#answerInstead(first: ChatEvent[]): AsyncGenerator<ChatEvent[], boolean> {
    const { abilities, aids } = this.#target
    const hasOtherWay = abilities.tools && abilities.grammar && !aids.prompted
    const chat = {
      ...this.#chat,
      messages: withInstruction(this.#chat.messages, CLAIM_NOTHING),
      ...(!hasOtherWay && { toolChoice: 'none' as const }),
    }
    let isAnswering = false
    try {
      for await (const batch of this.#guarded(aids.steady ? steadied(chat) : chat, { ...aids, prompted: true })) {
        if (!isAnswering && begins(batch, 'call')) return false
        if (!isAnswering && begins(batch, 'text')) {
          isAnswering = true
          this.#repairs.push('second_look')
          this.#count(finishOf(first)?.usage)
        }
        yield isAnswering ? this.#withOurPart(batch) : [PROGRESS]
      }
    } catch (error) {
      // Until words have come, the first call is still there to fall back on.
      if (isAnswering || this.#signal.aborted) throw error
    }
    return isAnswering
  }

  #guarded(chat: Chat, aids = this.#target.aids) {
    return guard(this.#engine, { ...this.#target, aids }, this.#options)(chat, this.#signal)
  }

  async #score(messages: Message[]): Promise<number | undefined> {
    const { abilities } = this.#target
    const asking = {
      backend: this.#engine,
      abilities,
      signal: this.#signal,
      onUsage: (usage: Usage) => this.#count(usage),
    }
    return (await askYesOrNo(asking, { model: this.#chat.model, messages })).score
  }

  #count(usage?: Usage): void {
    if (usage) this.#usage = addUsage(this.#usage, usage)
  }

  #withOurPart(batch: ChatEvent[]): ChatEvent[] {
    const finish = finishOf(batch)
    if (!finish) return batch
    const repairs = [...this.#repairs, ...(finish.report?.repairs ?? [])]
    return batch.with(-1, {
      ...finish,
      usage: addUsage(finish.usage, this.#usage),
      report: { ...finish.report, repairs },
    })
  }
}
