import type { Fault } from '../../../shared/faults.ts'

/** A piece of work for a host's GPU. */
export interface Job {
  person: string
  kind: 'chat' | 'background'
  model: string
  engine: string
}

/** A job's place in a host's queue, and then its slot. */
export class Ticket implements Job {
  readonly person: string
  readonly kind: Job['kind']
  readonly model: string
  readonly engine: string
  readonly since = Date.now()
  state: 'waiting' | 'running' | 'gone' = 'waiting'
  /** How often a job for the loaded model went first. */
  passedOver = 0
  fault?: Fault
  /** Set while it may be stopped for a chat. */
  giveWay?: () => void
  #wake?: () => void

  constructor({ person, kind, model, engine }: Job) {
    this.person = person
    this.kind = kind
    this.model = model
    this.engine = engine
  }

  /** Resolves when it stops waiting or, if the queue watches it, when the line moves. */
  async changed(): Promise<void> {
    if (this.state === 'waiting') await new Promise<void>((wake) => (this.#wake = wake))
  }

  wake(): void {
    this.#wake?.()
  }
}
