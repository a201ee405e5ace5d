import { targetOf } from '../../../shared/call-view.ts'
import { type ChatEvent, statusBatch } from '../../../shared/events.ts'
import type { Receipt, Write, WriteOutcome } from '../../../shared/receipt.ts'
import type { Outcome } from './call-log.ts'

/** A repeat was never a write. */
export const WRITE_OUTCOMES: Record<Outcome['state'], WriteOutcome | undefined> = {
  ok: 'done',
  earlier: 'done_earlier',
  failed: 'failed',
  refused: 'denied',
  unknown: 'unknown',
  repeat: undefined,
}

/** One answer's receipt, as it grows. */
export class WriteList {
  readonly #facts: Omit<Receipt, 'writes'>
  readonly #writes: Map<unknown, Write>

  constructor(facts: Omit<Receipt, 'writes'>, before: Write[] = []) {
    this.#facts = facts
    this.#writes = new Map(before.filter(({ outcome }) => outcome !== 'waiting').map((write) => [write, write]))
  }

  get receipt(): Receipt & { writes: Write[] } {
    return { ...this.#facts, writes: [...this.#writes.values()] }
  }

  get status(): ChatEvent[] {
    return statusBatch({ state: 'receipt', ...this.receipt })
  }

  /** `key` is whatever stands for this call. Without an outcome, the call is taken off the list. */
  note(key: unknown, call: { name: string; arguments: string }, outcome?: WriteOutcome): void {
    const known = this.#writes.get(key) ?? { tool: call.name, target: targetOf(call.arguments) }
    if (outcome) this.#writes.set(key, { ...known, outcome })
    else this.#writes.delete(key)
  }
}
