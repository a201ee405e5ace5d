// One bound for every walk over a caller's schema or a model's text. A walk is synchronous, so it charges whichever
// budget is running, and no function has to pass one on.
import { Fault } from './faults.ts'

/** A step is some 20 nanoseconds, so this is about half a second. */
export const MAX_STEPS = 25_000_000
const CHARACTERS_A_STEP = 8
/** Of JSON that is decoded and parsed, or written. */
export const BYTES_A_STEP = 2
/** Of text that SQLite searches. */
export const SEARCHED_BYTES_A_STEP = 10
/** What it costs to visit one node of a schema or a value. */
export const NODE_STEPS = 25

let running: WorkBudget | undefined

export class WorkBudget {
  spent = 0
  readonly #onSpent?: (steps: number) => void

  /** `onSpent` is told what each walk has cost. */
  constructor(onSpent?: (steps: number) => void) {
    this.#onSpent = onSpent
  }

  run<T>(walk: () => T): T {
    const [outer, before] = [running, this.spent]
    running = this
    try {
      return walk()
    } finally {
      running = outer
      if (this.spent > before) this.#onSpent?.(Math.min(this.spent, MAX_STEPS) - Math.min(before, MAX_STEPS))
    }
  }
}

/** Throws once the running budget is used up, and again at every later step. */
export function spend(steps: number): void {
  if (!running) return
  running.spent += steps
  if (running.spent > MAX_STEPS) throw new Fault('too_much_work')
}

/** Charges one pass over a text, and returns the text. */
export function scanned(text: string): string {
  spendOnCharacters(text.length)
  return text
}

export const spendOnCharacters = (count: number) => spend(1 + count / CHARACTERS_A_STEP)

/** `text.includes(part)`, which is several times quicker than other passes. */
export function contains(text: string, part: string): boolean {
  spendOnCharacters(part.length + text.length / 8)
  return text.includes(part)
}

/** Runs a walk in the running budget, or in one of its own if there is none. */
export const bounded = <T>(walk: () => T): T => (running ? walk() : new WorkBudget().run(walk))

export interface Measured<T> {
  result: T
  steps: number
}

/** Runs a part of a walk, and tells what that part was charged. */
export const measured = <T>(part: () => T): Measured<T> =>
  bounded(() => {
    const before = running?.spent ?? 0
    return { result: part(), steps: (running?.spent ?? 0) - before }
  })
