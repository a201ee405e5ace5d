import type { FaultCode } from '../../../shared/faults.ts'
import type { Correction } from '../fit/fitting.ts'

/** Why the model is asked again. */
export interface Complaint extends Correction {
  /** For the report. */
  code: string
  /** For the caller, after the last try. Unset if the reply will do as it is. */
  failure?: { code: FaultCode; message: string }
}

const SHOWN_PROBLEMS = 5

export function badCalls(problems: string[], details: Partial<Complaint> = {}): Complaint {
  const listed = problems.slice(0, SHOWN_PROBLEMS).join('. Also, ')
  return {
    wants: 'calls',
    code: 'invalid_call',
    ask: `That tool call was not run: ${listed}. Call it again, corrected, with values from my request. Don't make a value up: if my request lacks one, or needs no tool, tell me so.`,
    failure: { code: 'invalid_tool_call', message: `The model did not make a valid tool call: ${listed}.` },
    ...details,
  }
}

export const unreadableCall = (said?: string): Complaint =>
  badCalls(['it is cut off or its syntax is broken'], { code: 'broken_call', said })

export function missingCall(name: string | undefined, said: string): Complaint {
  const what = name ? `the tool ${name}` : 'a tool'
  const failure = {
    code: 'invalid_tool_call',
    message: `The model did not call ${what}, as tool_choice requires.`,
  } as const
  return { wants: 'calls', code: 'tool_choice', ask: `You must call ${what} now.`, said, failure }
}

export const FORBIDDEN_CALL: Complaint = {
  wants: 'text',
  code: 'tool_choice',
  ask: 'No tool can be used now. Answer in plain words, from what you already know.',
  failure: { code: 'invalid_output', message: 'The model kept calling tools where it had to answer in words.' },
}

export const lostCall = (said: string, isSure: boolean): Complaint => ({
  wants: 'calls',
  code: 'swallowed_call',
  ask: 'That reply was lost. Reply to my request again. If one of your tools fits it, call that by its exact name. If none does, answer in words.',
  said,
  failure: isSure
    ? { code: 'invalid_tool_call', message: "The engine kept dropping the model's tool call." }
    : undefined,
})

export const EMPTY_REPLY: Complaint = {
  wants: 'anything',
  code: 'empty_reply',
  ask: 'Your reply was empty. Please answer my last request.',
  failure: { code: 'invalid_output', message: 'The model kept giving an empty reply.' },
}

export const EMPTY_ANSWER: Complaint = { ...EMPTY_REPLY, wants: 'text', isUnguided: true }

export const scatteredCalls = (said: string): Complaint => ({
  wants: 'calls',
  code: 'scattered_calls',
  ask: 'None of those tool calls was run. Make the ones that you mean, with no other text.',
  said,
  failure: { code: 'invalid_tool_call', message: 'The model kept mixing its tool calls with drafts of them.' },
})

export const repeatedCall = (calls: Complaint['calls']): Complaint => ({
  wants: 'calls',
  code: 'repeated_call',
  ask: 'You repeated a tool call over and over, and none was run. Make each call only as often as my request needs.',
  calls,
  failure: { code: 'invalid_tool_call', message: 'The model kept repeating a tool call until it was cut off.' },
})

export const madeUpResult = (said: string): Complaint => ({
  wants: 'calls',
  code: 'made_up_result',
  ask: 'No tool was called, so that result is not real. If one of your tools fits my request, call it. If none does, answer in words.',
  said,
  failure: { code: 'invalid_output', message: "The model kept making up a tool's result." },
})

export function badFormat(problems: string[], said: string): Complaint {
  const listed = problems.join('; ')
  const failure = {
    code: 'invalid_output',
    message: `The model's answer does not fit response_format: ${listed}.`,
  } as const
  return {
    wants: 'format',
    code: 'format',
    ask: `That answer can't be used: ${listed}. Reply with only the corrected JSON.`,
    said,
    failure,
  }
}
