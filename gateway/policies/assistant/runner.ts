import { type Message, textOf } from '../../../shared/chat.ts'
import type { AssistantConfig } from '../../../shared/config/tools.ts'
import type { CallEvent } from '../../../shared/events.ts'
import { toFault } from '../../../shared/faults.ts'
import { hashSecret } from '../../../shared/secrets.ts'
import { UNKNOWN_RESULT } from '../../../shared/steps.ts'
import type { Approval, Approvals, Asked } from '../../state/approvals.ts'
import { tryWrite } from '../../state/store/write-behind.ts'
import type { ToolRun, ToolRuns } from '../../state/tool-runs.ts'
import type { ToolServers } from '../../upstreams/tool-servers.ts'
import type { Outcome } from './call-log.ts'
import type { Offered } from './offer.ts'
import type { AssistantPlan } from './plan.ts'

export interface RunnerParts {
  servers: ToolServers
  approvals: Approvals
  runs: ToolRuns
}

/** An approval has to fit a row, and be read by a person. */
const MAX_ARGUMENT_CHARACTERS = 400_000
export const NO_LONGER_GRANTED = 'Not run: the user may no longer use this tool.'

export const stepIdOf = ({ id }: ToolRun) => `run_${id}`

/** What an earlier try of the request is known to have come to. */
export const outcomeOfEarlier = ({ id, outcome }: ToolRun): Outcome =>
  outcome === 'ok'
    ? { state: 'earlier', text: 'This very call has already been run, with success. Do not repeat it.', runId: id }
    : { state: 'unknown', text: UNKNOWN_RESULT, runId: id }

/** Runs one answer's calls: each with consent, at most once, and into the audit log. */
export class ToolRunner {
  readonly #plan: AssistantPlan
  readonly #config: AssistantConfig
  readonly #request: string
  readonly #parts: RunnerParts
  readonly #startedAt = Date.now()
  /** Runs that this answer has made, or has taken for its own. Among those, the call log decides what may run again. */
  readonly #ownRuns = new Set<number>()
  #hasWritten = false

  /** `request` is the same for every try of one request. */
  constructor(plan: AssistantPlan, config: AssistantConfig, request: string, parts: RunnerParts) {
    this.#plan = plan
    this.#config = config
    this.#request = request
    this.#parts = parts
    const { resumed } = plan.sending
    const isFromOtherTry = (run: ToolRun) => resumed?.steps.some(({ id }) => id === stepIdOf(run))
    if (resumed) for (const run of this.earlierRuns()) if (!isFromOtherTry(run)) this.#ownRuns.add(run.id)
  }

  /**
   * The decided approvals that this request goes on from: its own, and those that the conversation's last answer shows.
   * It takes the stopped request's writes with them, so as not to repeat those.
   */
  takeOver(history: Message[]): Approval[] {
    const { approvals, runs } = this.#parts
    const { caller, name } = this.#plan
    const lastAnswer = textOf(history.findLast(({ role }) => role === 'assistant') ?? { role: 'assistant' })
    const decided = approvals
      .of(caller)
      .filter(({ state, assistant }) => ['once', 'deny'].includes(state) && assistant === name)
    return decided.filter((approval) => {
      if (approval.request === this.#request) return approval.state === 'once'
      if (!lastAnswer.includes(approval.id)) return false
      if (approval.request) runs.handOver(approval.request, this.#request)
      if (approval.state === 'once') approvals.change(approval, { request: this.#request })
      else approvals.useUp(approval)
      return approval.state === 'once'
    })
  }

  /** Keeps the calls that come after one that waits. A stored answer keeps its own. */
  setAside(approval: Approval, laterCalls: CallEvent[]): void {
    const fits = JSON.stringify(laterCalls).length <= MAX_ARGUMENT_CHARACTERS
    if (fits && !this.#plan.sending.conversationId) this.#parts.approvals.change(approval, { laterCalls })
  }

  /** The writes of this request's other tries that may have had their effect. */
  earlierRuns(): ToolRun[] {
    const isKeyed = this.#plan.sending.key !== undefined
    const all = this.#parts.runs.unanswered(this.#request, this.#startedAt, isKeyed)
    return all.filter(({ id }) => !this.#ownRuns.has(id))
  }

  untilDecided(approval: Approval, signal: AbortSignal): Promise<void> {
    return this.#parts.approvals.untilDecided(approval, signal)
  }

  /** Once a whole answer has arrived, the same words are a new request. The same key never is. */
  answered(): void {
    const { key, onDelivered } = this.#plan.sending
    if (key === undefined) onDelivered?.(() => this.#parts.runs.close(this.#request))
  }

  /** Returns the approval that it waits for, if it can't run yet. `text` is canonical JSON. */
  async run(tool: Offered, text: string, signal: AbortSignal): Promise<Outcome | Approval> {
    const { approvals, runs } = this.#parts
    const { caller, name: assistant, sending } = this.#plan
    const { readOnly } = tool.info
    const call = { assistant, server: tool.server.name, tool: tool.info.name, arguments: text }
    const asked: Asked = { ...call, request: this.#request, conversationId: sending.conversationId ?? null }
    const fingerprint = readOnly ? null : await hashSecret(JSON.stringify(call))
    // Nothing is awaited from here until the run is stored, so two requests can't both get through.
    signal.throwIfAborted()
    // After another write, the same call may be meant anew. Where the person decides each call, they are left to.
    const decision = tool.rule === 'ask' ? approvals.decided(caller, asked, tool.asksEachTime) : undefined
    const isUpToPerson = tool.rule === 'ask' && (decision ? decision.state === 'once' : this.#hasWritten)
    const earlier = fingerprint && !isUpToPerson && this.earlierRuns().find((run) => run.fingerprint === fingerprint)
    if (earlier) {
      this.#ownRuns.add(earlier.id)
      return outcomeOfEarlier(earlier)
    }
    if (!this.#plan.mayUseTools(call.server)) {
      runs.refuse(caller, { ...call, arguments: fingerprint && text })
      return { state: 'refused', text: NO_LONGER_GRANTED }
    }
    if (text.length > MAX_ARGUMENT_CHARACTERS)
      return { state: 'failed', text: `The arguments are longer than ${MAX_ARGUMENT_CHARACTERS} characters.` }

    const approval = tool.rule === 'ask' ? (decision ?? approvals.pending(caller, asked)) : undefined
    if (approval?.state === 'pending') return approval
    if (approval?.state === 'deny') {
      approvals.useUp(approval)
      return { state: 'refused', text: 'Not run: the user declined this call. Do not try it again.' }
    }
    const once = approval?.state === 'once' ? approval : undefined
    const consent = approval?.state ?? (readOnly ? 'read_only' : 'rule')
    const write = fingerprint ? { arguments: text, fingerprint, request: this.#request } : { arguments: null }
    const id = runs.begin(caller, { ...call, ...write, consent }, () => once && approvals.useUp(once))
    this.#ownRuns.add(id)
    const started = performance.now()
    const outcome = await this.#call(tool, text, signal, once)
    runs.end(id, outcome.state, Math.round(performance.now() - started))
    this.#hasWritten ||= !readOnly && outcome.state === 'ok'
    return outcome
  }

  async #call(
    { server, info }: Offered,
    text: string,
    signal: AbortSignal,
    once?: Approval,
  ): Promise<Outcome & { state: 'ok' | 'failed' | 'unknown' }> {
    const { maxResultChars: maxChars, done } = this.#config
    const request = {
      server: server.name,
      tool: info.name,
      arguments: text,
      person: this.#plan.caller.identity,
      maxChars,
      watch: info.readOnly ? undefined : done?.changed,
    }
    try {
      const { text, failed, changed, passages } = await this.#parts.servers.call(server, request, signal)
      return {
        state: failed ? 'failed' : 'ok',
        text: text || (failed ? 'The tool gave no reason.' : '(no output)'),
        changed,
        sources: passages?.map((passage) => ({ library: server.name, ...passage })),
      }
    } catch (error) {
      const { code, message } = toFault(error)
      const neverStarted = code === 'tool_unavailable'
      if (neverStarted && once) tryWrite(() => this.#parts.approvals.giveBack(once))
      const cause = code === 'host_offline' ? 'The machine that runs this tool went offline.' : message
      return neverStarted || info.readOnly
        ? { state: 'failed', text: cause }
        : { state: 'unknown', text: `${cause} ${UNKNOWN_RESULT}` }
    }
  }
}
