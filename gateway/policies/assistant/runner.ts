import type { AssistantConfig } from '../../../shared/config/tools.ts'
import { toFault } from '../../../shared/faults.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import { hashSecret } from '../../../shared/secrets.ts'
import type { Access, Caller } from '../../access/index.ts'
import type { Approval, Approvals, Asked } from '../../state/approvals.ts'
import { tryWrite } from '../../state/store/write-behind.ts'
import type { Runs, ToolRun } from '../../state/tool-runs.ts'
import type { Servers } from '../../upstreams/tool-servers.ts'
import type { Outcome } from './call-log.ts'
import type { Offered } from './offer.ts'

export interface Workshop {
  access: Access
  servers: Servers
  approvals: Approvals
  runs: Runs
}

const AUDITED_CHARACTERS = 2000
/** An approval has to fit a row, and be read by a person. */
const MAX_ARGUMENT_CHARACTERS = 400_000
const UNKNOWN = 'It is not known whether this call took effect. Do not repeat it; tell the user to check.'

/** Runs one turn's calls: each with consent, at most once, and into the audit log. */
export class Runner {
  readonly #workshop: Workshop
  readonly #caller: Caller
  readonly #assistant: string
  readonly #config: AssistantConfig
  readonly #turnStart = Date.now()
  /** Within a turn, the ledger decides what may run again. */
  readonly #ownRuns = new Set<number>()

  constructor(workshop: Workshop, caller: Caller, assistant: string, config: AssistantConfig) {
    this.#workshop = workshop
    this.#caller = caller
    this.#assistant = assistant
    this.#config = config
  }

  /** Returns the approval that it waits for, if it can't run yet. `text` is canonical JSON. */
  async run(tool: Offered, text: string, signal: AbortSignal): Promise<Outcome | Approval> {
    const { access, approvals, runs } = this.#workshop
    const caller = this.#caller
    const asked: Asked = { assistant: this.#assistant, server: tool.server.name, tool: tool.info.name, arguments: text }
    const fingerprint = tool.info.readOnly ? null : await hashSecret(JSON.stringify([caller.identity, asked]))
    // Nothing is awaited from here until the run is stored, so two requests can't both get through.
    signal.throwIfAborted()
    if (!access.mayUseTools(caller, asked.server))
      return { state: 'refused', text: 'Not run: the user may no longer use this tool.' }
    const earlier = fingerprint && runs.earlier(fingerprint, this.#turnStart).find(({ id }) => !this.#ownRuns.has(id))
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
    const { servers, approvals } = this.#workshop
    const { maxResultChars: maxChars, done } = this.#config
    const request = {
      server: server.name,
      tool: info.name,
      arguments: text,
      maxChars,
      watch: info.readOnly ? undefined : done?.changed,
    }
    try {
      const { text, failed, changed } = await servers.call(server, request, signal)
      return {
        state: failed ? 'failed' : 'ok',
        text: text || (failed ? 'The tool gave no reason.' : '(no output)'),
        changed,
      }
    } catch (error) {
      const { code, message } = toFault(error)
      const neverStarted = code === 'tool_unavailable'
      if (neverStarted && once) tryWrite(() => approvals.giveBack(once))
      const cause = code === 'host_offline' ? 'The machine that runs this tool went offline.' : message
      return neverStarted || info.readOnly
        ? { state: 'failed', text: cause }
        : { state: 'unknown', text: `${cause} ${UNKNOWN}` }
    }
  }
}
