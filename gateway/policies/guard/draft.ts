import { append, type CallEvent, type ChatEvent, type FinishEvent } from '../../../shared/events.ts'
import { callsInEnvelope, EnvelopeReader } from './envelope-reader.ts'
import type { History } from './history.ts'
import type { Rescue } from './text/intent.ts'
import { ReasoningSplitter } from './text/reasoning.ts'
import { Scanner } from './text/scanner.ts'
import type { Toolbox } from './toolbox.ts'

export interface DraftOptions {
  /** Prose goes to the caller as it comes. If not, it waits for the verdict. */
  streams: boolean
  showsReasoning: boolean
  enveloped: boolean
}

const NOTHING: Rescue = { text: '', verbatim: '', calls: [], marked: false, broken: false, doubtful: false }

/** One generation: what of it may be passed on at once, and what is left to be judged. */
export class Draft {
  readonly native: CallEvent[] = []
  finish?: FinishEvent
  rescue = NOTHING
  /** All its prose. */
  prose = ''
  /** The prose that the caller has not been given. */
  unsent = ''
  /** All the text and reasoning that the engine gave. */
  received = ''
  readonly options: DraftOptions
  readonly #tools: Toolbox
  readonly #splitter = new ReasoningSplitter()
  readonly #envelope?: EnvelopeReader
  readonly #scanner?: Scanner

  constructor(tools: Toolbox, history: History, options: DraftOptions) {
    this.options = options
    this.#tools = tools
    if (options.enveloped) this.#envelope = new EnvelopeReader()
    if (tools.all.length) this.#scanner = new Scanner(tools, history)
  }

  /** Returns the events for the caller. */
  take(batch: ChatEvent[]): ChatEvent[] {
    const out: ChatEvent[] = []
    for (const event of batch) {
      if ('text' in event) this.received += event.text
      if (event.type === 'text') this.#read(event.text, false, out)
      else if (event.type === 'reasoning') this.#reason(event.text, out)
      else if (event.type === 'call') this.native.push(event)
      else if (event.type === 'status') out.push(event)
      else if (event.type === 'finish') {
        this.finish = event
        this.#read('', true, out)
        this.#end()
      }
    }
    return out
  }

  #reason(text: string, out: ChatEvent[]): void {
    if (text && this.options.showsReasoning) append(out, { type: 'reasoning', text })
  }

  #read(piece: string, ended: boolean, out: ChatEvent[]): void {
    const { reasoning, text: answer } = this.#splitter.feed(piece, ended)
    this.#reason(reasoning, out)
    const text = this.#envelope?.feed(answer) ?? this.#scanner?.feed(answer) ?? answer
    this.prose += text
    if (!this.options.streams) this.unsent += text
    else if (text) append(out, { type: 'text', text })
  }

  #end(): void {
    const rest = this.#envelope?.rest
    const calls = rest && callsInEnvelope(rest, this.#tools)
    if (calls) {
      this.rescue = { ...NOTHING, verbatim: rest, calls, marked: true, broken: !calls.length }
    } else if (this.#scanner) {
      // An engine may ignore the grammar, and the reply is then read like any other.
      const before = this.#scanner.feed(rest ?? '')
      const rescue = this.#scanner.end()
      this.rescue = { ...rescue, text: before + rescue.text }
    }
    this.prose += this.rescue.text
    this.unsent += this.rescue.text
  }
}
