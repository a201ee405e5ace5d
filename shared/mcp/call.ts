import type { ToolRequest, ToolResult } from '../tunnel/protocol.ts'

export interface CallRequest extends ToolRequest {
  /** The result is cut where it arises, so that the tunnel carries only what the model will see. */
  maxChars: number
  /** A folder to compare before and after the call. */
  watch?: string
}

export interface CallResult extends ToolResult {
  /** Whether a file in the watched folder changed. Unset if that could not be checked. */
  changed?: boolean
}
