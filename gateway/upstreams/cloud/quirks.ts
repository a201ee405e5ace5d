import { EFFORTS } from '../../../shared/chat.ts'

/** The sampling fields that providers share. The rest are for local engines, or would identify a person. */
export const SAMPLING = ['temperature', 'top_p', 'stop', 'seed', 'presence_penalty', 'frequency_penalty']
const OPTIONAL = [...SAMPLING, 'parallel_tool_calls', 'stream_options']
const LEVELS = ['none', ...EFFORTS]
/** A value that is merely out of range is one caller's mistake, and says nothing about the model. */
const REFUSES_FIELD =
  /unsupported|not support|unrecogni[sz]ed|unknown|not permitted|not allowed|deprecated|only the default/i

const UNKNOWN_FIELD = /unrecogni[sz]ed|unknown (field|param|name)|not permitted|not support parameter/i

type Documented = Partial<Pick<CloudQuirks, 'tokenField' | 'signsCalls'>>

/** What a provider documents for all its models. It saves a refusal, and any other provider teaches it with one. */
const DOCUMENTED: Record<string, Documented> = {
  'api.openai.com': { tokenField: 'max_completion_tokens' },
  'generativelanguage.googleapis.com': { signsCalls: true },
}

/** What holds for requests with tools, or for those without. */
interface Limits {
  /** Its levels of reasoning. Empty if it takes no such field. */
  levels: string[]
  /** It refuses to reason beside tools, even when no level is named. */
  needsNoReasoning?: boolean
  /** They must go to /responses. */
  needsResponses?: boolean
}

const names = (complaint: string, field: string) => new RegExp(`\\b${field}\\b`).test(complaint)

/** What one cloud model accepts, as its provider's refusals have shown. Its name is never looked at. */
export class CloudQuirks {
  /** Some providers ignore the newer field, which would lift the cap on spending. OpenAI refuses the older one aloud. */
  tokenField: 'max_tokens' | 'max_completion_tokens' = 'max_tokens'
  /** Earlier calls need Gemini's signature. */
  signsCalls = false
  /** It takes `temperature` or `top_p`, but not both. */
  oneSampler = false
  refused = new Set<string>()
  #limits: Record<'plain' | 'tools', Limits> = { plain: { levels: LEVELS }, tools: { levels: LEVELS } }

  constructor(host: string) {
    Object.assign(this, DOCUMENTED[host])
  }

  /** For one request to learn on. What it learns is kept only if it is then served. */
  copy(): CloudQuirks {
    const copy = Object.assign(new CloudQuirks(''), this)
    // Whether a stop sequence is allowed can hang on the sequence, and leaving one out changes the answer.
    copy.refused = new Set([...this.refused].filter((field) => field !== 'stop'))
    copy.#limits = structuredClone(this.#limits)
    return copy
  }

  limitsOf(hasTools: boolean): Limits {
    return this.#limits[hasTools ? 'tools' : 'plain']
  }

  /** The nearest level that it takes. Unset leaves the model's own default. */
  levelFor(wanted: string | undefined, hasTools: boolean): string | undefined {
    const { levels, needsNoReasoning, needsResponses } = this.limitsOf(hasTools)
    if (needsNoReasoning && !needsResponses) return 'none'
    if (!wanted) return undefined
    const distance = (level: string) => Math.abs(LEVELS.indexOf(level) - LEVELS.indexOf(wanted))
    return levels.toSorted((a, b) => distance(a) - distance(b))[0]
  }

  /** Takes a refusal's field and message, and the request in Chat Completions' form. Returns whether to ask again. */
  learn(complaint: string, sent: Record<string, unknown>): boolean {
    if (sent.max_tokens && complaint.includes('max_completion_tokens')) this.tokenField = 'max_completion_tokens'
    else if (!this.signsCalls && /thought.?signature/i.test(complaint)) this.signsCalls = true
    else return this.#learnOfReasoning(complaint, sent) || this.#learnOfFields(complaint, sent)
    return true
  }

  #learnOfReasoning(complaint: string, { tools, reasoning_effort: level }: Record<string, unknown>): boolean {
    const limits = this.limitsOf(tools !== undefined)
    // Providers name the field, their own budget for it, or only the thing.
    const isAboutLevel = /reasoning|thinking/i.test(complaint)
    const pointsToResponses = /\/responses|responses api/i.test(complaint)
    const refusesPair =
      tools !== undefined && /\btools\b.*reasoning.effort|reasoning.effort.*\btools\b/is.test(complaint)
    if (limits.needsResponses || !(pointsToResponses || refusesPair || limits.needsNoReasoning))
      return isAboutLevel && typeof level === 'string' && this.#refuseLevel(complaint, level, limits)
    if (refusesPair && level !== 'none' && this.#limits.plain.levels.includes('none')) limits.needsNoReasoning = true
    else if (pointsToResponses || isAboutLevel) limits.needsResponses = true
    else return false
    return true
  }

  #refuseLevel(complaint: string, level: string, limits: Limits): boolean {
    // A refusal of one value lists the others. Many models only can't be told not to think.
    const listed = LEVELS.filter((each) => each !== level && names(complaint, each))
    const isOfValue = (level === 'none' || names(complaint, level)) && !UNKNOWN_FIELD.test(complaint)
    const others = isOfValue ? limits.levels.filter((each) => each !== level) : []
    const levels = listed.length ? listed : others
    for (const each of Object.values(this.#limits)) each.levels = levels
    return true
  }

  #learnOfFields(complaint: string, sent: Record<string, unknown>): boolean {
    const named = OPTIONAL.filter((field) => sent[field] !== undefined && names(complaint, field))
    if (named.includes('temperature') && named.includes('top_p')) this.oneSampler = true
    else if (named[0] && REFUSES_FIELD.test(complaint)) this.refused.add(named[0])
    else return false
    return true
  }
}
