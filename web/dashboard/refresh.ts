/** A page that is left open all day has to stay well within Cloudflare's 100,000 requests. */
export const QUEUE_REFRESH_MS = 3000
export const REFRESH_MS = 10_000
export const CHART_REFRESH_MS = 60_000
