const DAY_MS = 86_400_000
/** Every time zone's midnight falls on such a step. */
const QUARTER_MS = 15 * 60_000

/** Days and months as the household counts them. */
export class Calendar {
  readonly #zone: () => string | undefined
  #known = { zone: '' as string | undefined, day: 0, at: 0, endsAt: 0 }

  /** Without a zone it is the machine's. */
  constructor(zone: () => string | undefined) {
    this.#zone = zone
  }

  get timeZone(): string {
    return this.#zone() ?? new Intl.DateTimeFormat().resolvedOptions().timeZone
  }

  /** Days since 1970. */
  get today(): number {
    return this.#current.day
  }

  /** Such as 2027-01. */
  get month(): string {
    return new Date(this.today * DAY_MS).toISOString().slice(0, 7)
  }

  get secondsToMidnight(): number {
    return (this.#current.endsAt - Date.now()) / 1000
  }

  get #current() {
    const [zone, at] = [this.#zone(), Date.now()]
    if (zone === this.#known.zone && at >= this.#known.at && at < this.#known.endsAt) return this.#known
    const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, year: 'numeric', month: 'long', day: 'numeric' })
    const date = format.format(at)
    let endsAt = (Math.floor(at / QUARTER_MS) + 1) * QUARTER_MS
    while (format.format(endsAt) === date) endsAt += QUARTER_MS
    this.#known = { zone, day: Date.parse(`${date} UTC`) / DAY_MS, at, endsAt }
    return this.#known
  }
}
