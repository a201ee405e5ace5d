// What passes between the daemon and the reading process. Each request gets one reply before the next is sent.
import type { DocumentText } from '../../shared/documents.ts'
import type { FaultCode, Problem } from '../../shared/faults.ts'

export interface Request {
  name: string
  bytes: Uint8Array
}

export type Outcome = { text: DocumentText } | { code: FaultCode; message: string; problem?: Problem['code'] }

/** `ready` comes once, when the process has started. */
export type Reply = 'ready' | (Outcome & { memoryBytes: number })

/** On stderr, before the process ends. V8 prints these words when its heap is full, and the watchdog does the same. */
export const OUT_OF_MEMORY = 'out of memory'
