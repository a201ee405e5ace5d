import { Fault } from '../../../shared/faults.ts'

export const MAX_BODY_BYTES = 32 * 1024 * 1024

export const bodyTooLarge = (limit = MAX_BODY_BYTES) =>
  new Fault('too_large', `The request body is larger than the limit of ${limit.toLocaleString('en')} bytes.`)
