import type { DoneConfig } from '../../../shared/config/tools.ts'
import { SEARCH_TOOL } from '../../../shared/libraries.ts'
import type { Missing } from '../../../shared/receipt.ts'
import type { Source, Sources } from '../../../shared/sources.ts'
import { matches, type Offered } from './offer.ts'

export interface Outcome {
  text: string
  /**
   * `refused` was stopped by the person or a rule, `earlier` worked in an earlier try of the request,
   * and `repeat` was not run because of a call in this answer.
   */
  state: 'ok' | 'earlier' | 'failed' | 'unknown' | 'refused' | 'repeat'
  changed?: boolean
  sources?: Source[]
  /** Set if it stands for a run of an earlier try. */
  runId?: number
}

interface LoggedCall extends Outcome {
  tool: Offered
  arguments: string
  round: number
}

/** What one answer's calls came to: what need not run again, and what is not done. */
export class CallLog {
  readonly #lines: LoggedCall[] = []
  readonly #done?: DoneConfig
  #round = 0

  constructor(done?: DoneConfig) {
    this.#done = done
  }

  add(tool: Offered, text: string, outcome: Outcome): void {
    const asOwn = outcome.state === 'earlier' && ({ state: 'ok', changed: true } as const)
    if (outcome.state !== 'repeat')
      this.#lines.push({ tool, arguments: text, round: this.#round, ...outcome, ...asOwn })
  }

  /** Returns its number, which a resumed answer gives back. */
  beginRound(round = this.#round + 1): number {
    this.#round = round
    return round
  }

  /** Whether a write that worked may have undone or outdated this call, so that making it again is something new. */
  #isOvertaken(line: LoggedCall, index: number): boolean {
    const since = this.#lines.slice(index + 1).filter((later) => isWrite(later) && later.state === 'ok')
    if (!isWrite(line) || line.state === 'failed') return since.length > 0
    // A step can be due again, such as a save after one more write.
    const isDue = fits(this.#done?.steps[this.#stepsReached] ?? [], line.tool)
    // A small model says a whole reply again, so one reply's writes don't count against each other afterwards.
    return line.state === 'ok' && since.some(({ round }) => isDue || round > line.round || line.round === this.#round)
  }

  /** Why this call is not to be run, if it isn't. */
  repeatOf(tool: Offered, text: string): Outcome | undefined {
    const own = this.#lines.filter((line, index) => line.tool === tool && !this.#isOvertaken(line, index))
    if (own.some((line) => line.arguments === text))
      return { state: 'repeat', text: 'Not run: you already made this very call, and its result is above.' }
    const [last, before] = own.toReversed()
    if (last?.state !== 'failed' || before?.text !== last.text) return undefined
    return {
      state: 'repeat',
      text: 'Not run: this tool has given the same error twice. Do something else, or tell the user.',
    }
  }

  get sources(): Sources {
    const searches = this.#lines.filter(({ tool }) => tool.server.library && tool.info.name === SEARCH_TOOL)
    const unsearched = [...Map.groupBy(searches, ({ tool }) => tool.server.name)]
      .filter(([, tries]) => tries.every(({ state }) => state === 'failed'))
      .map(([name]) => name)
    return { sources: this.#lines.flatMap(({ sources }) => sources ?? []), unsearched }
  }

  get wasRefused(): boolean {
    return this.#lines.some(({ state }) => state === 'refused')
  }

  /** What is not done. Nothing can be said while a write is in doubt. */
  get missing(): Missing | undefined {
    if (this.#lines.some((line) => isWrite(line) && line.state === 'unknown')) return undefined
    return this.#missingStep() ?? this.#failedWrite()
  }

  get #stepsReached(): number {
    const steps = this.#done?.steps ?? []
    let reached = 0
    for (const line of this.#lines.filter(({ state }) => state === 'ok')) {
      if (fits(steps[reached] ?? [], line.tool)) reached++
      // A write after the save needs another save.
      else if (isWrite(line))
        reached = Math.min(reached, steps.findLastIndex((step) => fits(step, line.tool)) + 1 || reached)
    }
    return reached
  }

  #missingStep(): Missing | undefined {
    const done = this.#done
    if (!done || (done.when === 'writing' && !this.#lines.some(isWrite))) return undefined
    const succeeded = this.#lines.filter(({ state }) => state === 'ok')
    const reached = this.#stepsReached
    const [step, before] = [done.steps[reached], done.steps[reached - 1]].map((each) => each?.join(' / '))
    if (step) return before ? { code: 'step_after', values: { step, before } } : { code: 'step', values: { step } }
    if (!done.changed || succeeded.some(({ changed }) => changed)) return undefined
    const wasChecked = succeeded.some(({ changed }) => changed === false) || !succeeded.some(isWrite)
    return { code: wasChecked ? 'unchanged' : 'unconfirmed', values: { folder: done.changed } }
  }

  #failedWrite(): Missing | undefined {
    const redone = (failed: LoggedCall, index: number) =>
      this.#lines.slice(index + 1).some((line) => line.tool === failed.tool && line.state === 'ok')
    const failed = this.#lines.find((line, index) => isWrite(line) && line.state === 'failed' && !redone(line, index))
    return failed && { code: 'failed', values: { tool: failed.tool.name } }
  }
}

const fits = (step: string[], { info, name }: Offered) =>
  step.some((glob) => matches(glob, info.name) || matches(glob, name))

const isWrite = ({ tool }: LoggedCall) => !tool.info.readOnly
