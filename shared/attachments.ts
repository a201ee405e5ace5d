import type { DocumentText } from './documents.ts'

/** A file that has been read. */
export type Attachment = DocumentText & { name: string }

/** Of one message in the web app. */
export const MAX_ATTACHMENTS = 8
/** An attachment has to fit a request's body as base64, and its text a row of a Durable Object. */
export const MAX_ATTACHED_BYTES = 20e6
export const MAX_ATTACHED_TEXT_BYTES = 1.9e6
