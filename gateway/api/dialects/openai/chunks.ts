import { type FinishEvent, reportOf, type Status, type Usage } from '../../../../shared/events.ts'
import type { Fault } from '../../../../shared/faults.ts'
import { dataFrame, openJson } from '../common/frames.ts'
import { openAiError } from './errors.ts'

const usageOf = ({ prompt, completion, cached = 0 }: Usage) => ({
  prompt_tokens: prompt,
  completion_tokens: completion,
  total_tokens: prompt + completion,
  prompt_tokens_details: { cached_tokens: cached },
})

/** A whole answer of Chat Completions or Completions. */
export const wholeCompletion = (head: object, choice: object, finish: FinishEvent) => ({
  ...head,
  choices: [{ index: 0, ...choice, logprobs: null, finish_reason: finish.reason }],
  usage: usageOf(finish.usage),
  hearthgate: reportOf(finish),
})

/** The frames of one stream of Chat Completions or Completions. */
export class Chunks {
  readonly #start: string
  readonly #withUsage: boolean

  constructor(head: object, withUsage: boolean) {
    this.#start = `data: ${openJson(head)}"choices":`
    this.#withUsage = withUsage
  }

  /** `member` is JSON text such as `"text":"Hi"`. */
  choice(member: string): string {
    return `${this.#start}[{"index":0,${member},"finish_reason":null}]}\n\n`
  }

  status(status: Status): string {
    return `${this.#start}[],"hearthgate":${JSON.stringify({ status })}}\n\n`
  }

  finish(member: string, finish: FinishEvent): string {
    const end = `"hearthgate":${JSON.stringify(reportOf(finish))}}\n\n`
    const last = `${this.#start}[{"index":0,${member},"finish_reason":"${finish.reason}"}],${end}`
    const usage = this.#withUsage ? `${this.#start}[],"usage":${JSON.stringify(usageOf(finish.usage))},${end}` : ''
    return `${last}${usage}data: [DONE]\n\n`
  }
}

export const keepAlive = () => ': keep-alive\n\n'

/** No `[DONE]` follows, so that a broken answer can't pass for a whole one. */
export const fail = (fault: Fault) => dataFrame(openAiError(fault))
