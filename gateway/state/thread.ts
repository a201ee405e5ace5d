import type { Entry } from '../../shared/api/conversations.ts'

/** What the first entry of a conversation follows. */
export const START = -1

export interface StoredEntry {
  /** Counts a conversation's entries in the order in which they were written. */
  serial: number
  /** The entry that it follows. Entries that follow the same one are versions of each other. */
  parent: number
  entry: Entry
}

/** All versions of a conversation's entries, and the one line through them that is shown. */
export class Thread {
  readonly all: StoredEntry[]
  readonly shown: StoredEntry[] = []
  readonly #following: Map<number, StoredEntry[]>

  /** `all` is in order. Without `lastShown`, the newest entry is the last that is shown. */
  constructor(all: StoredEntry[], lastShown?: number | null) {
    this.all = all
    this.#following = Map.groupBy(all, ({ parent }) => parent)
    let wanted = lastShown ?? all.at(-1)?.serial
    for (const each of all.toReversed())
      if (each.serial === wanted) {
        this.shown.push(each)
        wanted = each.parent
      }
    this.shown.reverse()
  }

  versionsOf({ parent }: StoredEntry): StoredEntry[] {
    return this.#following.get(parent) ?? []
  }

  /** The last thing that was written in a version, or after it. */
  newestFrom({ serial }: StoredEntry): number {
    const line = new Set([serial])
    let newest = serial
    for (const each of this.all)
      if (line.has(each.parent)) {
        newest = each.serial
        line.add(newest)
      }
    return newest
  }

  /** Places entries one after another, as a new version of what is shown from `position` on. */
  placed(position: number, added: Entry[]): StoredEntry[] {
    const first = (this.all.at(-1)?.serial ?? START) + 1
    const before = this.shown[position - 1]?.serial ?? START
    return added.map((entry, index) => ({ serial: first + index, parent: index ? first + index - 1 : before, entry }))
  }
}
