import type { Field } from '../call-view.ts'

export interface ApprovalView {
  id: string
  tool: string
  /** The tool's name for people, if its server gives one. */
  title?: string
  target?: string
  /** The arguments, as a person reads them. */
  fields: Field[]
  arguments: object
  /** For clients whose JSON parser would round a long number. */
  argumentsText: string
  server: string
  assistant: string
  endUser?: string
  /** The web conversation whose answer goes on at a decision. */
  conversationId?: string
  expiresAt: number | null
}

/** What awaits a decision, what is allowed once and has not run yet, and what is always allowed. */
export type ApprovalList = Record<'data' | 'unused' | 'always', ApprovalView[]>
