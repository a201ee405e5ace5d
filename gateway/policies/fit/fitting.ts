import { type Chat, hasFile, type Message, ownMessage, type ToolCall, type ToolSpec } from '../../../shared/chat.ts'
import { Fault } from '../../../shared/faults.ts'
import type { Abilities } from '../../../shared/inventory.ts'
import type { Sources } from '../../../shared/sources.ts'
import { estimatePrompt } from '../../../shared/tokens.ts'
import { NODE_STEPS, spend } from '../../../shared/work.ts'
import { shed } from './context.ts'
import { DocumentFitting } from './document-fitting.ts'
import { envelopeFormat } from './envelope.ts'
import {
  type CallStyle,
  howToReply,
  toolGuide,
  withCallsAsText,
  withInstruction,
  withoutToolRole,
  writeCalls,
} from './prompted.ts'
import { inlined, restatedTool } from './schemas.ts'
import { effortFor, inTemplateShape, stricterRules, type TemplateRules } from './template.ts'
import { withoutUnreadable } from './unreadable.ts'

const ANSWER_ROOM = 1024
/** Estimates are rough, so only the engine may refuse a prompt that is near the limit. */
const SURELY_TOO_LONG = 1.3
const LONGEST_QUOTE = 2000

/** What a model is told when it is asked again. */
export interface Correction {
  /** What the next reply is to be. Calls may still be declined, unless `tool_choice` forbids it. */
  wants: 'calls' | 'text' | 'format' | 'anything'
  ask: string
  /** It is asked without our guide to the tools, which it could not follow. */
  isUnguided?: boolean
  /** What it wrote, to be shown back to it. */
  said?: string
  calls?: ToolCall['function'][]
  /** Where it is known which tools are to be called, and how many times. */
  tools?: ToolSpec[]
  count?: number
}

export interface FittedChat {
  chat: Chat
  /** The reply will be an envelope. */
  enveloped: boolean
}

/** Agents read the two numbers to know how much must go. Another model must not take over, or they would never compact. */
function compactNow(tokens: number, context = Math.floor(0.75 * tokens)): Fault {
  const message = `${Math.max(tokens, context + 1)} tokens > ${context} maximum. This exceeds the context window of the model.`
  return new Fault('context_length_exceeded', message, { isFinal: true })
}

/** Turns the caller's chat into what one model can take, for each try. */
export class Fitting {
  /** Messages left out or shortened in the latest request. */
  shed = 0
  readonly repairs = new Set<string>()
  /** What refusals of this request have named. It is known of the model once a request in that shape is taken. */
  readonly namedRules: TemplateRules = {}
  /** With the guesses after other refusals, which may help by chance and so hold for this request alone. */
  readonly #triedRules: TemplateRules = {}
  readonly #documents?: DocumentFitting
  #chat: Chat
  readonly #abilities: Abilities
  /** Tools go into our own prompt, although the engine could take them. */
  #prefersPrompt: boolean
  readonly #compacts: boolean
  #sent?: Chat
  /** The engine has refused a schema in this request. */
  #formatRefused = false
  /** Tokens to free because the engine refused a prompt that was estimated to fit. */
  #squeeze = 0
  #freed = 0

  constructor(chat: Chat, abilities: Abilities, { prefersPrompt = false, compacts = false } = {}) {
    const messages = withoutUnreadable(chat.messages, abilities.vision)
    if (messages !== chat.messages) this.repairs.add('unreadable_part')
    this.#prefersPrompt = prefersPrompt
    this.#compacts = compacts
    this.#chat = { ...chat, messages }
    this.#abilities = abilities
    if (chat.messages.some(hasFile)) this.#documents = new DocumentFitting(chat, messages, abilities.context)
  }

  get sources(): Sources | undefined {
    return this.#documents?.sources
  }

  get prompted(): boolean {
    return this.#prefersPrompt || !this.#abilities.tools
  }

  /** A model that is forced to call makes up what it doesn't know. */
  get #mayDecline(): boolean {
    const { toolChoice = 'auto' } = this.#chat
    return toolChoice === 'auto' || toolChoice === 'none'
  }

  get #callable(): ToolSpec[] {
    const { tools = [], toolChoice } = this.#chat
    const all = toolChoice === 'none' ? [] : tools.map((tool) => tool.function)
    return typeof toolChoice === 'object' ? all.filter(({ name }) => name === toolChoice.name) : all
  }

  request(correction?: Correction): FittedChat {
    if (this.#documents) this.#chat = { ...this.#chat, messages: this.#documents.messages }
    const request = this.#shaped(this.#chat.messages, correction)
    const { context } = this.#abilities
    if (!context && !this.#squeeze) return request
    const estimate = estimatePrompt(request.chat)
    const step = Math.ceil((context ?? estimate) / 4)
    const over = context ? estimate + Math.min(this.#chat.maxTokens ?? ANSWER_ROOM, ANSWER_ROOM, step / 2) - context : 0
    // In whole steps, so that the cut stays put for many turns and the engine's prompt cache holds.
    const wanted = Math.max(Math.ceil(over / step) * step, this.#squeeze)
    if (wanted <= 0) return request
    const { messages, count, tokens } = shed(this.#chat.messages, wanted)
    // No summary helps if what must stay is too long by itself.
    const wouldHelp = () => estimate - shed(this.#chat.messages, Infinity).tokens < (context ?? Infinity)
    if (this.#compacts && count && wouldHelp()) throw compactNow(context ? context + over : estimate, context)
    this.shed = count
    this.#freed = tokens
    if (context && estimate - tokens > context * SURELY_TOO_LONG)
      throw new Fault(
        'context_length_exceeded',
        `The prompt has about ${estimate - tokens} tokens that can't be left out, and the model's context is ${context}.`,
      )
    return this.#shaped(messages, correction)
  }

  /** After the engine refused the prompt as too long. Returns whether there is more to leave out. */
  squeeze(): boolean {
    if (this.#documents?.squeeze()) return true
    const { messages } = this.#chat
    this.#squeeze = this.#freed + Math.ceil((estimatePrompt(this.#chat) - this.#freed) / 3)
    return shed(messages, this.#squeeze).tokens > this.#freed
  }

  /** After the engine could make no grammar, be it of our schema or of the tools. Returns whether the next request will differ. */
  dropGrammar(): boolean {
    const { format, tools } = this.#sent ?? {}
    if (!format && tools) this.#prefersPrompt = true
    this.#formatRefused = true
    return format !== undefined || tools !== undefined
  }

  /** After the chat template refused the request. Returns whether there is another shape to try. */
  reshape(objection?: string): boolean {
    const stricter = this.#sent && stricterRules(this.#rules, this.#sent, objection)
    Object.assign(this.#triedRules, stricter)
    if (objection) Object.assign(this.namedRules, stricter)
    return stricter !== undefined
  }

  get #rules(): TemplateRules {
    return { ...this.#abilities, ...this.#triedRules }
  }

  #shaped(history: Message[], correction?: Correction): FittedChat {
    spend(history.length * NODE_STEPS)
    const { tools, toolChoice, parallelCalls, format, ...rest } = this.#chat
    const { grammar, toolRole, showsCalls, stripsConstraints } = this.#abilities
    const canConstrain = grammar && !this.#formatRefused
    const callable = correction?.wants === 'text' || correction?.wants === 'format' ? [] : this.#callable
    // A grammar can forbid calls by itself, so there the prompt stays as it was in the rounds that allowed them.
    const described = callable.length || !canConstrain || format ? callable : (tools ?? []).map((tool) => tool.function)
    const guided = this.prompted && described.length > 0 && !correction?.isUnguided
    const insists = correction?.wants === 'calls'
    const enveloped = canConstrain && ((insists && callable.length > 0) || (guided && !format))
    const style: CallStyle = guided && canConstrain && !format ? 'envelope' : 'tags'

    let messages = history
    if (
      (this.prompted || toolRole === false) &&
      history.some(({ role, tool_calls }) => role === 'tool' || tool_calls)
    ) {
      messages = withoutToolRole(history, style)
      this.repairs.add('tool_role')
    } else if (showsCalls === false && history.some(({ tool_calls }) => tool_calls)) {
      messages = history.map((message) => withCallsAsText(message, style))
      this.repairs.add('calls_as_text')
    }
    if (guided) {
      messages = withInstruction(messages, toolGuide(described, style, this.#mayDecline))
      this.repairs.add('prompted_tools')
    }
    // A grammar for the answer would leave no room for a call.
    const sendsFormat = !this.#formatRefused && !(grammar && callable.length)
    if (format && (!sendsFormat || correction?.wants === 'format')) {
      const schema =
        format.type === 'schema' ? ` that fits this schema: ${JSON.stringify(inlined(format.schema))}` : '.'
      messages = withInstruction(messages, `Your final answer must be nothing but JSON${schema}`)
    }
    if (correction)
      messages = [...messages, ...this.#followUp(correction, enveloped ? 'envelope' : style, enveloped || guided)]

    const rules = this.#rules
    const chat: Chat = { ...rest, messages: inTemplateShape(messages, rules), format: sendsFormat ? format : undefined }
    if (chat.messages !== messages) this.repairs.add('template_roles')
    if (typeof chat.think === 'string') chat.think = effortFor(chat.think, rules)
    if (enveloped) {
      const count = parallelCalls === false ? 1 : correction?.count
      chat.format = envelopeFormat(correction?.tools ?? callable, { count, mayDecline: this.#mayDecline })
    }
    if (tools && !this.prompted && (callable.length || !correction)) {
      chat.tools = stripsConstraints ? tools.map(restatedTool) : tools
      // With a grammar of ours the engine's own must stay off. The tools stay, so that the prompt's start is the same.
      // Engines at home honour `none` by leaving the tools out, so after a round of them it is first left to the guard.
      const keepsPrefix = grammar && toolChoice === 'none' && history.some(({ role }) => role === 'tool')
      chat.toolChoice = enveloped || keepsPrefix ? undefined : toolChoice
      chat.parallelCalls = parallelCalls
    }
    this.#sent = chat
    return { chat, enveloped }
  }

  /** In plain roles, which every template shows and which take arguments that are not JSON. */
  #followUp({ said, calls, ask, wants }: Correction, style: CallStyle, explainsStyle: boolean): Message[] {
    const written = calls?.length ? writeCalls(calls, style) : ''
    const quote = `${said ?? ''}\n${written}`.trim().slice(0, LONGEST_QUOTE).toWellFormed()
    const how = explainsStyle && wants === 'calls' ? `\n${howToReply(style, this.#mayDecline)}` : ''
    return [ownMessage('assistant', quote || '(no reply)'), ownMessage('user', ask + how)]
  }
}
