import { configureSync, getConsoleSink, getLogger, jsonLinesFormatter } from '@logtape/logtape'

/** Takes codes, ids and counts. Keys, prompts and fault messages stay out. */
export const log = getLogger('hearthgate')

export function startLogging(): void {
  configureSync({
    reset: true,
    sinks: { console: getConsoleSink({ formatter: (record) => jsonLinesFormatter(record).trimEnd() }) },
    loggers: [
      { category: 'hearthgate', sinks: ['console'], lowestLevel: 'info' },
      { category: ['logtape', 'meta'], sinks: ['console'], lowestLevel: 'error' },
    ],
  })
}
