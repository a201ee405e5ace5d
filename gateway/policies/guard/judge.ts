import type { Chat } from '../../../shared/chat.ts'
import type { CallEvent } from '../../../shared/events.ts'
import type { Abilities } from '../../../shared/inventory.ts'
import { canonical, parseExact, tryParse } from '../../../shared/json.ts'
import { MOST_CALLS } from '../fit/envelope.ts'
import { asEvent, type CheckedCall, checkCall } from './calls.ts'
import * as complaints from './complaint.ts'
import type { Draft } from './draft.ts'
import type { History } from './history.ts'
import { withoutMadeUpIds } from './made-up.ts'
import { checkAnswer } from './structured.ts'
import type { Toolbox } from './toolbox.ts'

export interface Delivery {
  text: string
  calls: CallEvent[]
  repairs: string[]
}

/** With a complaint, `delivery` is what the caller gets if asking again brings nothing better. */
export interface Verdict {
  delivery?: Delivery
  complaint?: complaints.Complaint
}

const MAX_CALLS = 128
const FEW_REPEATS = 2
/** Stop tokens and the like, which an engine counts and does not show. */
const UNSEEN_TOKENS = 16

const identity = ({ call }: Pick<CheckedCall, 'call'>) =>
  call.name + canonical(tryParse(call.arguments, parseExact) ?? call.arguments)

/** Decides, for each draft of one request, between delivering it and asking again. */
export class Judge {
  readonly #chat: Chat
  readonly #tools: Toolbox
  readonly #history: History
  readonly #abilities: Abilities
  /** The calls of the last try, of which some were bad. */
  #earlier: CheckedCall[] = []
  #first: CheckedCall[] = []
  readonly #asked = new Set<string>()

  constructor(chat: Chat, tools: Toolbox, history: History, abilities: Abilities) {
    this.#chat = chat
    this.#tools = tools
    this.#history = history
    this.#abilities = abilities
  }

  verdict(draft: Draft): Verdict {
    const { toolChoice } = this.#chat
    const { native, rescue, prose, unsent } = draft
    const attempted = native.length > 0 || rescue.calls.length > 0 || rescue.broken
    if (attempted && (toolChoice === 'none' || !this.#tools.all.length))
      return prose.trim() ? this.#onText(draft, ['tool_choice']) : { complaint: complaints.FORBIDDEN_CALL }
    const repeats = this.#repeats(draft)
    if (repeats) return { complaint: complaints.repeatedCall(repeats) }
    if (rescue.broken) return { complaint: complaints.unreadableCall(rescue.verbatim) }
    if (rescue.scattered && !this.#wasAsked('scattered'))
      return { complaint: complaints.scatteredCalls(rescue.verbatim) }
    if (attempted) return this.#onCalls(draft)
    if (toolChoice === 'required' || typeof toolChoice === 'object')
      return { complaint: complaints.missingCall(typeof toolChoice === 'object' ? toolChoice.name : undefined, prose) }
    const delivery = { text: unsent, calls: [], repairs: [] }
    // After a real result, the model may be repeating that.
    if (rescue.madeUp && toolChoice !== 'none' && this.#chat.messages.at(-1)?.role !== 'tool')
      return { complaint: complaints.madeUpResult(prose) }
    const complaint = this.#whatIsMissing(draft)
    return complaint ? { delivery, complaint } : this.#onText(draft, [])
  }

  /** True from the second time on. A model that is asked about something and does it again means it. */
  #wasAsked(what: 'repeats' | 'scattered'): boolean {
    return this.#asked.size === this.#asked.add(what).size
  }

  /** The different calls of a reply that has run in circles. Two rolls of a die are no circle. */
  #repeats({ native, rescue, finish, options }: Draft): CallEvent[] | undefined {
    const calls = [...native, ...rescue.calls.slice(0, MAX_CALLS).map(asEvent)].slice(0, MAX_CALLS)
    if (calls.length <= FEW_REPEATS || options.enveloped) return undefined
    const groups = [...Map.groupBy(calls, (call) => identity({ call })).values()]
    const most = Math.max(...groups.map(({ length }) => length))
    const isCircle = finish?.reason === 'length' ? most > FEW_REPEATS : most >= MOST_CALLS && !this.#wasAsked('repeats')
    return isCircle ? groups.flatMap(([first, second]) => (first && second ? first : [])) : undefined
  }

  #onText({ unsent, finish }: Draft, repairs: string[]): Verdict {
    const { format } = this.#chat
    // A finish reason other than "stop" already tells the caller that the answer is not whole.
    if (!format || finish?.reason === 'length' || finish?.reason === 'content_filter')
      return { delivery: { text: unsent, calls: [], repairs } }
    const result = checkAnswer(unsent, format, this.#history)
    if (result.problems) return { complaint: complaints.badFormat(result.problems, unsent) }
    return { delivery: { text: result.json, calls: [], repairs: [...repairs, ...result.repairs] } }
  }

  #whatIsMissing({ prose, received, finish, options }: Draft): complaints.Complaint | undefined {
    const { messages, params, toolChoice } = this.#chat
    if (finish?.reason === 'content_filter') return undefined
    const isEmpty = !prose.trim()
    const mayCall = this.#tools.all.length > 0 && toolChoice !== 'none' && !options.enveloped
    if (mayCall && finish?.reason === 'tool_calls') return complaints.lostCall(prose, isEmpty)
    const hidden = mayCall && this.#abilities.wholeCalls && (finish?.usage.completion ?? 0) > mostTokensIn(received)
    if (hidden) return complaints.lostCall(prose, isEmpty)
    const mayBeEmpty = finish?.reason === 'length' || params.stop || messages.at(-1)?.role === 'assistant'
    if (!isEmpty || mayBeEmpty) return undefined
    return options.enveloped ? complaints.EMPTY_ANSWER : complaints.EMPTY_REPLY
  }

  #onCalls(draft: Draft): Verdict {
    const { toolChoice, parallelCalls, format } = this.#chat
    const repairs = draft.rescue.madeUp ? ['made_up_result'] : []
    let calls = this.#withEarlier(this.#checked(draft))
    if (typeof toolChoice === 'object') {
      const named = calls.filter(({ call }) => call.name === toolChoice.name)
      if (!named.length) return { complaint: complaints.missingCall(toolChoice.name, draft.prose) }
      if (named.length < calls.length) repairs.push('tool_choice')
      calls = named
    }
    if (parallelCalls === false && calls.length > 1) {
      calls = calls.slice(0, 1)
      repairs.push('single_call')
    }
    if (calls.length > MAX_CALLS) return { complaint: complaints.badCalls([`there are more than ${MAX_CALLS} calls`]) }
    const bad = calls.filter(({ problem }) => problem)
    if (!bad.length) {
      const text = format ? '' : draft.unsent
      return {
        delivery: {
          text,
          calls: calls.map(({ call }) => call),
          repairs: [...repairs, ...calls.flatMap((each) => each.repairs)],
        },
      }
    }
    if (!this.#earlier.length) this.#first = calls
    this.#earlier = calls
    const tools = bad.flatMap(({ tool }) => tool ?? [])
    const problems = bad.flatMap(({ problem }) => problem ?? [])
    const details = tools.length === bad.length && { tools: [...new Set(tools)], count: bad.length }
    return { complaint: complaints.badCalls(problems, { calls: bad.map(({ call }) => call), ...details }) }
  }

  #checked({ native, rescue, finish, options }: Draft): CheckedCall[] {
    const check = (call: CallEvent, cutOff = false) => checkCall(call, this.#tools, this.#history, cutOff)
    const checked = native
      .slice(0, MAX_CALLS + 1)
      .flatMap((call) => check(call, finish?.reason === 'length' && call === native.at(-1)))
    if (!rescue.calls.length) return checked
    const seen = new Set(checked.map(identity))
    for (const each of rescue.calls.slice(0, MAX_CALLS + 1).flatMap((call) => check(asEvent(call)))) {
      if (!options.enveloped) each.repairs.unshift('rescued')
      if (!seen.has(identity(each))) checked.push(each)
      // A list that only the grammar has ended is a small model going round in circles.
      if (options.enveloped && rescue.calls.length >= MOST_CALLS) seen.add(identity(each))
    }
    return checked
  }

  /** A model that is asked again may repeat all its calls, or only the bad ones. The good ones must not be lost. */
  #withEarlier(checked: CheckedCall[]): CheckedCall[] {
    if (!this.#earlier.length) return checked
    const calls = checked.map((each) => withoutMadeUpIds(each, this.#first, this.#history))
    if (calls.length >= this.#earlier.length) return calls
    const good = new Set(this.#earlier.filter(({ problem }) => !problem).map(identity))
    const fresh = calls.filter((each) => !good.has(identity(each)))
    return [...this.#earlier.map((each) => (each.problem && fresh.shift()) || each), ...fresh]
  }
}

/** More than any tokenizer would make of the text. */
function mostTokensIn(text: string): number {
  const letters = text.replace(/[^a-z ]+/g, '').length
  return UNSEEN_TOKENS + letters / 2 + (new TextEncoder().encode(text).length - letters)
}
