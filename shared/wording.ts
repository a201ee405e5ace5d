// How the web app, the terminal and an answer's closing line tell people what is going on.
import type { Status } from './events.ts'
import type { Say } from './language.ts'
import type { Report } from './report.ts'

/** Undefined while nobody has answered and nothing has left. */
export function routeLabel(say: Say, { route, reason }: Partial<Report> = {}): string | undefined {
  const why = say(say.known(`why.${reason}`) ?? 'why.other')
  if (route === 'cloud') return say('route.cloud', { why })
  if (route === 'local') return say(reason ? 'route.both' : 'route.home')
  return reason ? say('route.sent', { why }) : undefined
}

/** For apps that show only an answer's text. Undefined if the prompt stayed home. */
export function cloudNotice(say: Say, report: Report): string | undefined {
  const { model, sentTo } = report
  if (!sentTo) return undefined
  const values = { label: routeLabel(say, report) ?? '', providers: sentTo.join(', ') }
  return model ? say('route.noticeWithModel', { ...values, model }) : say('route.notice', values)
}

export function waitingLabel(say: Say, status?: Status): string {
  if (status?.state === 'queued') return say('waiting.queued', { place: status.place })
  if (status?.state === 'working' && status.readingMs)
    return say('waiting.reading', { seconds: Math.round(status.readingMs / 1000) })
  return say(status?.state === 'loading' ? 'waiting.loading' : 'waiting.working')
}
