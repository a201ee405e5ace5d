import { styleText } from 'node:util'
import OpenAI from 'openai'
import { fieldsOf } from '../../shared/call-view.ts'
import { carriesReport, type Status } from '../../shared/events.ts'
import { cutResult } from '../../shared/mcp/cut.ts'
import { english } from '../../shared/messages/index.ts'
import { receiptLine } from '../../shared/receipt.ts'
import type { Report } from '../../shared/report.ts'
import { sourcesLine } from '../../shared/sources.ts'
import { routeLabel, waitingLabel } from '../../shared/wording.ts'
import type { GatewayClient } from '../admin/client.ts'
import { printable } from '../terminal.ts'
import type { Keyboard } from './keyboard.ts'

const DECISIONS: Record<string, string> = {
  y: 'once',
  yes: 'once',
  a: 'always',
  always: 'always',
  n: 'deny',
  no: 'deny',
}
const GLIMPSE = 200

type Chunk = OpenAI.ChatCompletionChunk & { hearthgate?: Partial<Report> & { status?: Status } }

export interface Answered {
  text: string
  /** The calls that ran, in words. */
  ran: string[]
  stopped: boolean
  failed: boolean
  report?: Partial<Report>
  usage?: OpenAI.CompletionUsage
  firstTokenMs?: number
  totalMs: number
}

/** Prints one answer as it comes, and asks for the approvals that it needs. */
export class AnswerPrinter {
  readonly #client: GatewayClient
  readonly #keyboard: Keyboard
  readonly #stop = new AbortController()
  readonly #answered: Answered = { text: '', ran: [], stopped: false, failed: false, totalMs: 0 }
  #midLine = false

  constructor(client: GatewayClient, keyboard: Keyboard) {
    this.#client = client
    this.#keyboard = keyboard
  }

  async print(model: string, messages: OpenAI.ChatCompletionMessageParam[], homeOnly = false): Promise<Answered> {
    const answered = this.#answered
    const { signal } = this.#stop
    const began = performance.now()
    const { onInterrupt } = this.#keyboard
    this.#keyboard.onInterrupt = () => this.#stop.abort()
    const openai = new OpenAI({
      baseURL: `${this.#client.url}/v1`,
      apiKey: this.#client.key,
      maxRetries: 0,
      logLevel: 'off',
    })
    const headers = { 'x-hearthgate-events': '1', 'x-hearthgate-route': homeOnly ? 'local' : undefined }
    try {
      const body = { model, messages, stream: true, stream_options: { include_usage: true } } as const
      for await (const chunk of await openai.chat.completions.create(body, { headers, signal })) {
        if (chunk.choices.length) answered.firstTokenMs ??= performance.now() - began
        await this.#take(chunk)
      }
    } catch (error) {
      answered.failed = !signal.aborted
      if (answered.failed) this.#line(`Error: ${(error as Error).message}`, 'red')
    }
    this.#keyboard.onInterrupt = onInterrupt
    const receipt = receiptLine(english, answered.report ?? {})
    if (receipt) this.#line(receipt, 'bold')
    const sources = sourcesLine(english, answered.report ?? {})
    if (sources) this.#line(sources)
    const label = routeLabel(english, answered.report)
    if (label) this.#line(`[${label}]`)
    if (signal.aborted) this.#line('Stopped. Write new instructions, or press Enter to go on.')
    return { ...answered, stopped: signal.aborted, totalMs: performance.now() - began }
  }

  async #take({ choices, usage, hearthgate }: Chunk): Promise<void> {
    const answered = this.#answered
    const delta: { content?: string | null; reasoning_content?: string } = choices[0]?.delta ?? {}
    if (delta.reasoning_content) this.#write(styleText('dim', printable(delta.reasoning_content)))
    if (delta.content && !answered.text && this.#midLine) this.#write('\n')
    if (delta.content) this.#write(printable(delta.content))
    answered.text += delta.content ?? ''
    answered.usage = usage ?? answered.usage
    if (hearthgate?.status) await this.#show(hearthgate.status)
    else answered.report = hearthgate ?? answered.report
  }

  async #show(status: Status): Promise<void> {
    if (status.state === 'approval') return this.#approve(status)
    if (carriesReport(status)) {
      const [before, now] = [this.#answered.report, status].map((report) => report?.sentTo?.join(', '))
      this.#answered.report = status
      if (now !== before) this.#line(now ? `Sending to ${now}…` : `Nothing reached ${before}.`)
    }
    if (status.state === 'queued' || status.state === 'loading' || 'readingMs' in status)
      this.#line(waitingLabel(english, status))
    if (status.state !== 'tool' || status.approvalId) return
    const call = `${status.tool} ${cutResult(status.arguments, GLIMPSE)}`
    if (status.result === undefined) return this.#line(`→ ${call}`, 'cyan')
    this.#line(
      `${status.outcome === 'unknown' ? '?' : status.failed ? '✗' : '✓'} ${status.tool}: ${cutResult(status.result, GLIMPSE)}`,
    )
    if (!status.failed) this.#answered.ran.push(call)
  }

  async #approve({ id, tool, arguments: text }: Extract<Status, { state: 'approval' }>): Promise<void> {
    this.#keyboard.forgetTypedAhead()
    const details = () => {
      for (const field of fieldsOf(text))
        this.#line(`${field.name}:\n  ${field.text.replaceAll('\n', '\n  ')}`, 'yellow')
    }
    // Consent is about the exact arguments, and the line above may have shown only their start.
    if (text.length > GLIMPSE) details()
    let decision: string | undefined
    while (!decision) {
      const typed = await this.#keyboard.ask(
        `Run ${printable(tool)}? [y]es, [a]lways for this tool, [n]o, [d]etails: `,
        this.#stop.signal,
      )
      decision = DECISIONS[typed?.trim().toLowerCase() ?? 'no']
      if (/^\s*d/i.test(typed ?? '')) details()
    }
    if (this.#stop.signal.aborted) await this.#client.request('DELETE', `/v1/approvals/${id}`)
    else await this.#client.request('POST', `/v1/approvals/${id}`, { decision })
  }

  #write(text: string): void {
    process.stdout.write(text)
    this.#midLine = !text.endsWith('\n')
  }

  #line(text: string, style: 'dim' | 'bold' | 'red' | 'cyan' | 'yellow' = 'dim'): void {
    this.#write(`${this.#midLine ? '\n' : ''}${styleText(style, printable(text))}\n`)
  }
}
