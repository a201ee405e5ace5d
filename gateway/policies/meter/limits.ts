import { Fault, type Problem } from '../../../shared/faults.ts'
import type { User } from '../../state/people.ts'
import type { Calendar } from '../../state/usage/calendar.ts'
import type { Counter } from '../../state/usage/counters.ts'

/** Indexers send floods of small requests, so embeddings get this many times a person's limits, apart from chat. */
const EMBED_FACTOR = { requestsPerMinute: 100, concurrent: 64 }

const requests = (count: number) => (count === 1 ? '1 request' : `${count} requests`)

/** Counts a request, or throws. It checks and counts in one step, so a burst can't slip between the two. */
export function admit(
  user: User,
  counter: Counter,
  kind: 'chat' | 'embed',
  estimate: number,
  calendar: Calendar,
): Record<string, string> {
  const now = Date.now()
  const use = counter[kind]
  const perMinute = user.requestsPerMinute * (kind === 'embed' ? EMBED_FACTOR.requestsPerMinute : 1)
  const atOnce = user.concurrent * (kind === 'embed' ? EMBED_FACTOR.concurrent : 1)
  const headersNow = () => {
    const headers: Record<string, string> = {
      'x-ratelimit-limit-requests': String(perMinute),
      'x-ratelimit-remaining-requests': String(Math.max(0, perMinute - use.recent.count(now))),
      'x-ratelimit-reset-requests': `${use.recent.wait(now, perMinute)}s`,
    }
    if (user.tokensPerDay === null) return headers
    headers['x-ratelimit-limit-tokens'] = String(user.tokensPerDay)
    headers['x-ratelimit-remaining-tokens'] = String(
      Math.max(0, user.tokensPerDay - counter.tokens - counter.heldTokens),
    )
    headers['x-ratelimit-reset-tokens'] = `${Math.ceil(calendar.secondsToMidnight)}s`
    return headers
  }
  const tooMany = (message: string, problem: Problem['code'], count: number, retryAfter: number) =>
    new Fault('rate_limited', message, { problem, values: { count }, retryAfter, headers: headersNow() })

  if (counter.tokens + counter.heldTokens + estimate > (user.tokensPerDay ?? Infinity))
    throw new Fault('quota_exceeded', `This request would take you past your ${user.tokensPerDay} tokens a day.`, {
      retryAfter: calendar.secondsToMidnight,
      headers: { ...headersNow(), 'x-should-retry': 'false' },
    })
  if (use.recent.count(now) >= perMinute)
    throw tooMany(
      `You may send ${requests(perMinute)} a minute.`,
      'too_fast',
      perMinute,
      use.recent.wait(now, perMinute),
    )
  if (use.active >= atOnce)
    throw tooMany(`You may have ${requests(atOnce)} under way at once.`, 'too_many_at_once', atOnce, 1)
  use.recent.add(now)
  use.active++
  counter.heldTokens += estimate
  return headersNow()
}

export function release(counter: Counter, kind: 'chat' | 'embed', estimate: number, tokens: number): void {
  counter[kind].active--
  counter.heldTokens -= estimate
  counter.tokens += Math.round(tokens)
}
