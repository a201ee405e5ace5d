export interface ApprovalView {
  id: string
  tool: string
  arguments: object
  /** For clients whose JSON parser would round a long number. */
  argumentsText: string
  server: string
  assistant: string
  endUser?: string
  expiresAt: number | null
}

/** What awaits a decision, and what is always allowed. */
export type ApprovalList = Record<'data' | 'always', ApprovalView[]>
