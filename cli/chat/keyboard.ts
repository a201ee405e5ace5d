import { createInterface } from 'node:readline'
import { onAbort } from '../../shared/abort.ts'

/** Lines from a terminal or a pipe. Those that come early wait their turn. */
export class Keyboard {
  /** What Ctrl-C does now. */
  onInterrupt = () => this.close()
  /** Is called at the first key of each line in a terminal. */
  onTyping = () => {}
  readonly #reader = createInterface({ input: process.stdin, output: process.stdin.isTTY ? process.stdout : undefined })
  readonly #lines: string[] = []
  #closed = false
  #wake?: () => void

  constructor() {
    this.#reader.on('line', (line) => {
      this.#lines.push(line)
      this.#wake?.()
    })
    this.#reader.on('close', () => {
      this.#closed = true
      this.#wake?.()
    })
    process.stdin.on('keypress', () => this.#reader.line.length === 1 && this.onTyping())
    for (const source of [this.#reader, process] as NodeJS.EventEmitter[]) source.on('SIGINT', () => this.onInterrupt())
  }

  /** Undefined at the end of the input, or on abort. */
  async ask(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
    if (!process.stdin.isTTY) process.stdout.write(prompt)
    else if (!this.#closed) {
      this.#reader.setPrompt(prompt)
      this.#reader.prompt()
    }
    const stopListening = signal && onAbort(signal, () => this.#wake?.())
    while (!this.#lines.length && !this.#closed && !signal?.aborted)
      await new Promise<void>((wake) => (this.#wake = wake))
    stopListening?.()
    if (!process.stdin.isTTY) process.stdout.write('\n')
    return signal?.aborted ? undefined : this.#lines.shift()
  }

  /** A line typed before a question was shown is no answer to it. */
  forgetTypedAhead(): void {
    if (process.stdin.isTTY) this.#lines.length = 0
  }

  close(): void {
    this.#reader.close()
  }
}
