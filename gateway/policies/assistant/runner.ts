import type { AssistantConfig } from '../../../shared/config/tools.ts'
import { toFault } from '../../../shared/faults.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import { hashSecret } from '../../../shared/secrets.ts'
import type { Approval, Approvals, Asked } from '../../state/approvals.ts'
import type { Caller } from '../../state/people.ts'
import { tryWrite } from '../../state/store/write-behind.ts'
import type { ToolRun, ToolRuns } from '../../state/tool-runs.ts'
import type { ToolServers } from '../../upstreams/tool-servers.ts'
import type { Outcome } from './call-log.ts'
import type { Offered } from './offer.ts'

interface RunnerPlan {
  readonly caller: Caller
  /** The assistant's. */
  readonly name: string
  mayUseTools(server: string): boolean
}

const AUDITED_CHARACTERS = 2000
/** An approval has to fit a row, and be read by a person. */
const MAX_ARGUMENT_CHARACTERS = 400_000
const UNKNOWN = 'It is not known whether this call took effect. Do not repeat it; tell the user to check.'

/** Runs one answer's calls: each with consent, at most once, and into the audit log. */
export class ToolRunner {
  readonly #plan: RunnerPlan
  readonly #config: AssistantConfig
  readonly #servers: ToolServers
  readonly #approvals: Approvals
  readonly #runs: ToolRuns
  readonly #startedAt = Date.now()
  /** Within one answer, the call log decides what may run again. */
  readonly #ownRuns = new Set<number>()

  constructor(plan: RunnerPlan, config: AssistantConfig, servers: ToolServers, approvals: Approvals, runs: ToolRuns) {
    this.#plan = plan
    this.#config = config
    this.#servers = servers
    this.#approvals = approvals
    this.#runs = runs
  }

  /** Calls that the person has allowed once, and that have not run yet. */
  unusedApprovals(): Approval[] {
    const { caller, name } = this.#plan
    return this.#approvals.of(caller).filter(({ state, assistant }) => state === 'once' && assistant === name)
  }

  untilDecided(approval: Approval, limitMs: number, signal: AbortSignal): Promise<void> {
    return this.#approvals.untilDecided(approval, limitMs, signal)
  }

  /** The person has a whole answer, so the same call again is a new one. */
  answered(): void {
    this.#runs.close(this.#plan.caller.identity, this.#plan.name)
  }

  /** Returns the approval that it waits for, if it can't run yet. `text` is canonical JSON. */
  async run(tool: Offered, text: string, signal: AbortSignal): Promise<Outcome | Approval> {
    const [approvals, runs] = [this.#approvals, this.#runs]
    const { caller, name: assistant } = this.#plan
    const asked: Asked = { assistant, server: tool.server.name, tool: tool.info.name, arguments: text }
    const fingerprint = tool.info.readOnly ? null : await hashSecret(JSON.stringify([caller.identity, asked]))
    // Nothing is awaited from here until the run is stored, so two requests can't both get through.
    signal.throwIfAborted()
    if (!this.#plan.mayUseTools(asked.server))
      return { state: 'refused', text: 'Not run: the user may no longer use this tool.' }
    const earlier = fingerprint && runs.earlier(fingerprint, this.#startedAt).find(({ id }) => !this.#ownRuns.has(id))
    if (earlier)
      return earlier.outcome === 'ok'
        ? { state: 'ok', text: 'This very call has already been run, with success, so it was not run again.' }
        : { state: 'unknown', text: UNKNOWN }
    if (text.length > MAX_ARGUMENT_CHARACTERS)
      return { state: 'failed', text: `The arguments are longer than ${MAX_ARGUMENT_CHARACTERS} characters.` }

    const approval = tool.rule === 'ask' ? (approvals.find(caller, asked) ?? approvals.ask(caller, asked)) : undefined
    if (approval?.state === 'pending') return approval
    if (approval?.state === 'deny') {
      approvals.useUp(approval)
      return { state: 'refused', text: 'Not run: the user declined this call. Do not try it again.' }
    }
    const once = approval?.state === 'once' ? approval : undefined
    const run = {
      ...asked,
      identity: caller.identity,
      person: caller.user.name,
      arguments: fingerprint && startOf(text, AUDITED_CHARACTERS),
      fingerprint,
      consent: approval?.state ?? (tool.info.readOnly ? 'read_only' : 'rule'),
      outcome: 'unknown',
    } as const
    const id = runs.begin(run, () => once && approvals.useUp(once))
    this.#ownRuns.add(id)
    const started = performance.now()
    const outcome = await this.#call(tool, text, signal, once)
    runs.end(id, outcome.state, Math.round(performance.now() - started))
    signal.throwIfAborted()
    return outcome
  }

  async #call(
    { server, info }: Offered,
    text: string,
    signal: AbortSignal,
    once?: Approval,
  ): Promise<Outcome & { state: ToolRun['outcome'] }> {
    const { maxResultChars: maxChars, done } = this.#config
    const request = {
      server: server.name,
      tool: info.name,
      arguments: text,
      maxChars,
      watch: info.readOnly ? undefined : done?.changed,
    }
    try {
      const { text, failed, changed } = await this.#servers.call(server, request, signal)
      return {
        state: failed ? 'failed' : 'ok',
        text: text || (failed ? 'The tool gave no reason.' : '(no output)'),
        changed,
      }
    } catch (error) {
      const { code, message } = toFault(error)
      const neverStarted = code === 'tool_unavailable'
      if (neverStarted && once) tryWrite(() => this.#approvals.giveBack(once))
      const cause = code === 'host_offline' ? 'The machine that runs this tool went offline.' : message
      return neverStarted || info.readOnly
        ? { state: 'failed', text: cause }
        : { state: 'unknown', text: `${cause} ${UNKNOWN}` }
    }
  }
}
