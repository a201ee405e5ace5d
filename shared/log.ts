import { configureSync, getConsoleSink, getLogger, jsonLinesFormatter } from '@logtape/logtape'
import type { Fault } from './faults.ts'

/** Takes codes, ids and counts. Keys, prompts and fault messages stay out. */
export const log = getLogger('hearthgate')

export function startLogging(lowestLevel: 'info' | 'warning' = 'info'): void {
  configureSync({
    reset: true,
    sinks: { console: getConsoleSink({ formatter: (record) => jsonLinesFormatter(record).trimEnd() }) },
    loggers: [
      { category: 'hearthgate', sinks: ['console'], lowestLevel },
      { category: ['logtape', 'meta'], sinks: ['console'], lowestLevel: 'error' },
    ],
  })
}

/** Logs the faults that are our own. An error's message may quote a prompt, so only its kind and frames are kept. */
export function logFault({ code, cause }: Fault): void {
  if (code !== 'internal' && code !== 'storage_failed') return
  const { name, stack } = cause instanceof Error ? cause : new Error()
  log.error('fault {code}', { code, name, frames: stack?.match(/^ {4}at .*:\d+\)?$/gm)?.slice(0, 6) })
}
