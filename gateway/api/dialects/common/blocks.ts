import type { CallEvent, ChatEvent, FinishEvent } from '../../../../shared/events.ts'
import type { Fault } from '../../../../shared/faults.ts'
import type { Exchange } from '../dialect.ts'

export type Prose = 'text' | 'reasoning'

/** A stream that has an opening event, and that announces and closes each block of text or reasoning. */
export interface BlockFormat {
  start(): string
  /** While this holds, keep-alives go out ahead of the opening event. */
  delaysStart?(): boolean
  open(kind: Prose): Block
  call(call: CallEvent): string
  finish(finish: FinishEvent): string
  keepAlive(): string
  fail(fault: Fault): string
}

export interface Block {
  opening: string
  add(text: string): string
  close(): string
}

export function inBlocks(format: BlockFormat): Pick<Exchange, 'encode' | 'keepAlive' | 'fail'> {
  let started = false
  let current: { kind: Prose; block: Block } | undefined

  function start() {
    if (started) return ''
    started = true
    return format.start()
  }

  /** What must come before anything but more of the open block. */
  function settle() {
    const closing = current?.block.close() ?? start()
    current = undefined
    return closing
  }

  function write(kind: Prose, text: string) {
    if (current?.kind === kind) return current.block.add(text)
    const closing = settle()
    const block = format.open(kind)
    current = { kind, block }
    return closing + block.opening + block.add(text)
  }

  function encode(event: ChatEvent) {
    if (event.type === 'text' || event.type === 'reasoning') return write(event.type, event.text)
    if (event.type === 'call') return settle() + format.call(event)
    return event.type === 'finish' ? settle() + format.finish(event) : ''
  }

  return {
    encode,
    keepAlive: () => (format.delaysStart?.() ? '' : start()) + format.keepAlive(),
    fail: (fault) => start() + format.fail(fault),
  }
}
