import { createHash } from 'node:crypto'

export type Random = ReturnType<typeof seeded>

/** The same name gives the same numbers, whatever else draws in the meantime. */
export function seeded(name: string) {
  let draws = 0
  const next = () => createHash('sha1').update(`${name} ${draws++}`).digest().readUInt32BE() / 2 ** 32
  return {
    between: (low: number, high: number) => low + Math.floor(next() * (high - low + 1)),
    pick: <T>(items: readonly T[]) => items[Math.floor(next() * items.length)],
    shuffled: <T>(items: readonly T[]) =>
      items
        .map((item) => ({ item, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ item }) => item),
  }
}
