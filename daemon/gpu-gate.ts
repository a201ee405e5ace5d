import { onAbort } from '../shared/abort.ts'

type Kind = 'chat' | 'slice'

interface Claim {
  kind: Kind
  engine: string
  admit(): void
}

/** The last word on slots. It holds embedding slices ready beside the GPU, and lets chat pass them. */
export class GpuGate {
  readonly #slotsOf: (engine: string) => number
  readonly #waiting: Record<Kind, Set<Claim>> = { chat: new Set(), slice: new Set() }
  readonly #running = { chat: 0, slice: 0 }
  readonly #used = new Map<string, number>()
  #open = true
  #pass = false

  constructor(slotsOf: (engine: string) => number) {
    this.#slotsOf = slotsOf
  }

  setOpen(open: boolean): void {
    this.#open = open
    this.#advance()
  }

  /** Lets one slice go next, chat or no chat. */
  allowOne(): void {
    this.#pass = this.#waiting.slice.size > 0
    this.#advance()
  }

  async run<T>(kind: Kind, engine: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted()
    const claim: Claim = { kind, engine, admit() {} }
    this.#waiting[kind].add(claim)
    this.#advance()
    if (this.#waiting[kind].has(claim)) await this.#untilAdmitted(claim, signal)
    try {
      return await work()
    } finally {
      this.#count(claim, -1)
      this.#advance()
    }
  }

  #untilAdmitted(claim: Claim, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      claim.admit = resolve
      onAbort(signal, () => {
        if (!this.#waiting[claim.kind].delete(claim)) return
        reject(signal.reason)
        this.#advance()
      })
    })
  }

  #advance(): void {
    if (this.#pass) this.#admitSlice()
    for (const claim of this.#waiting.chat) if (this.#fits(claim)) this.#admit(claim)
    if (this.#open && !this.#running.chat && !this.#waiting.chat.size) this.#admitSlice()
  }

  #admitSlice(): void {
    const [claim] = this.#waiting.slice
    if (claim && (this.#running.slice || !this.#fits(claim))) return
    this.#pass = false
    if (claim) this.#admit(claim)
  }

  #fits({ engine }: Claim): boolean {
    return (this.#used.get(engine) ?? 0) < this.#slotsOf(engine)
  }

  #admit(claim: Claim): void {
    this.#waiting[claim.kind].delete(claim)
    this.#count(claim, 1)
    claim.admit()
  }

  #count({ kind, engine }: Claim, change: number): void {
    this.#running[kind] += change
    this.#used.set(engine, (this.#used.get(engine) ?? 0) + change)
  }
}
