const MINUTE_MS = 60_000

/** Oldest first: when some requests stop counting, and how many they are. */
export type SavedWindow = [until: number, count: number][]

/** Counts the last minute's events. Those of one second share an entry, so a flood takes no more memory. */
export class MinuteWindow {
  readonly entries: SavedWindow

  constructor(saved: SavedWindow = []) {
    this.entries = saved
  }

  count(now: number): number {
    const { entries } = this
    while (entries[0] && entries[0][0] <= now) entries.shift()
    return entries.reduce((sum, [, count]) => sum + count, 0)
  }

  add(now: number, amount = 1): void {
    const until = now + MINUTE_MS
    const last = this.entries.at(-1)
    if (last && Math.floor(last[0] / 1000) === Math.floor(until / 1000)) last.splice(0, 2, until, last[1] + amount)
    else this.entries.push([until, amount])
  }

  /** Seconds until the oldest event has stopped counting, and so many more that fewer than `limit` are left. */
  wait(now: number, limit = Infinity): number {
    let left = this.count(now)
    for (const [until, count] of this.entries) {
      left -= count
      if (left < limit) return Math.ceil((until - now) / 1000)
    }
    return limit > 0 ? 0 : MINUTE_MS / 1000
  }
}
