import type { RequestRecord } from '../../shared/api/records.ts'
import { type Backend, type ChatEvent, finishOf, statusBatch } from '../../shared/events.ts'
import { Fault, toFault } from '../../shared/faults.ts'
import { EMPTY_REPORT, foldReport, type Report } from '../../shared/report.ts'

/**
 * Labels an answer: in its statuses, its finish or its fault, and its record.
 * What left the house is read from the record's departures, so a lost race or a cancel can't hide it.
 */
export const reported =
  (record: RequestRecord, backend: Backend): Backend =>
  (chat, signal) =>
    withReports(record, backend(chat, signal))

async function* withReports(record: RequestRecord, batches: AsyncIterable<ChatEvent[]>) {
  const news: Partial<Report>[] = []
  let departuresTold = record.departures

  function currentReport(): Report {
    const departures = record.departures?.map(({ provider, reason }) => ({ reason, sentTo: [provider] })) ?? []
    const report = [...departures, ...news].reduce<Report>(foldReport, EMPTY_REPORT)
    const { route, reason, repairs, shed } = report
    Object.assign(record, { route, reason, repairs, shed })
    return report
  }

  function untoldDepartures(): ChatEvent[] {
    if (departuresTold === record.departures) return []
    departuresTold = record.departures
    return statusBatch({ state: 'sent', ...currentReport() })
  }

  function labelled(event: ChatEvent): ChatEvent | [] {
    if (event.type === 'finish') {
      news.push(event.report ?? {})
      return { ...event, report: currentReport() }
    }
    if (event.type !== 'status') return event
    if (event.status.state === 'receipt') {
      news.push(event.status)
      return { type: 'status', status: { state: 'receipt', ...currentReport() } }
    }
    if (event.status.state !== 'answering') return event.status.state === 'sent' ? [] : event
    // A provider writes for the reason that it was last sent the prompt.
    const reason = event.status.route === 'cloud' ? record.departures?.at(-1)?.reason : undefined
    news.push({ ...event.status, reason })
    return { type: 'status', status: { state: 'answering', ...currentReport() } }
  }

  try {
    for await (const batch of batches) {
      const isPlain = departuresTold === record.departures && !finishOf(batch) && !batch.some(isStatus)
      const events = isPlain ? batch : [...untoldDepartures(), ...batch.flatMap(labelled)]
      if (events.length) yield events
    }
  } catch (error) {
    const untold = untoldDepartures()
    if (untold.length) yield untold
    if (!record.departures && !news.some(({ writes }) => writes)) throw error
    const { code, message, details } = toFault(error)
    throw new Fault(code, message, { ...details, report: currentReport() })
  } finally {
    // A caller may leave between a departure and its status.
    if (departuresTold !== record.departures) currentReport()
  }
}

const isStatus = ({ type }: ChatEvent) => type === 'status'
