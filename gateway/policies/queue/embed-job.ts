import type { EmbedRequest } from '../../../shared/embeddings.ts'

/** An embedding request and how far it has come. It belongs to no host, so that another can finish it. */
export class EmbedJob {
  readonly person: string
  readonly request: EmbedRequest
  readonly since = Date.now()
  readonly vectors: Float32Array[]
  missing: number
  tokens = 0
  /** It shared a slice that failed, so it may be the cause. */
  suspect = false
  /** Indexes of the inputs to send, the next one last. */
  todo: number[] = []

  constructor(person: string, request: EmbedRequest) {
    this.person = person
    this.request = request
    this.missing = request.inputs.length
    this.vectors = new Array(this.missing)
  }

  /** Lists all that has no vector yet, which includes slices lost with a host. */
  restart(): void {
    this.todo = [...this.request.inputs.keys()].filter((index) => !this.vectors[index]).reverse()
  }
}
