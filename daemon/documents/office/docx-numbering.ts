// Word stores no numbers with its lists and clauses, but the rules to count them by.
import type { Element } from './xml.ts'

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
})

function roman(count: number): string {
  const [letters, worth] = ROMAN.find(([, worth]) => worth <= count) ?? []
  return letters && worth ? letters + roman(count - worth) : ''
}

/** A way of counting that isn't known here is written in digits. */
function spell(count: number, format = '') {
  if (count < 1 || count > 3999 || !/^(lower|upper)/.test(format)) return String(count)
  const letter = String.fromCharCode(97 + ((count - 1) % 26))
  const lower = format.endsWith('Roman') ? roman(count) : letter.repeat(Math.ceil(count / 26))
  return format.startsWith('upper') ? lower.toUpperCase() : lower
}

interface List {
  levels: Element[]
  /** Lists with the same definition count on from each other. */
  counts: number[]
  /** Where a level starts again, the first time that this list uses it. */
  restarts: Map<number, number>
}

export class Numbering {
  readonly #lists = new Map<string | undefined, List>()

  constructor(part?: Element) {
    const definitions = new Map(
      part?.all('abstractNum').map((each) => [each.get('abstractNumId'), { levels: each.all('lvl'), counts: [] }]),
    )
    for (const list of part?.all('num') ?? []) {
      const definition = definitions.get(list.value('abstractNumId')) ?? { levels: [], counts: [] }
      const overrides = list.all('lvlOverride').filter((each) => each.child('startOverride'))
      this.#lists.set(list.get('numId'), {
        levels: [...list.all('lvl'), ...definition.levels],
        counts: definition.counts,
        restarts: new Map(overrides.map((each) => [Number(each.get('ilvl')), Number(each.value('startOverride'))])),
      })
    }
  }

  /** Counts the next paragraph of a list, and gives its marker, such as `2.1`. It is empty outside a list. */
  next(id: string | undefined, depth: number): string {
    const list = this.#lists.get(id)
    if (!list) return ''
    const { levels, counts, restarts } = list
    const levelAt = (depth: number) => levels.find((level) => Number(level.get('ilvl')) === depth)
    const startAt = (depth: number) => Number(levelAt(depth)?.value('start') ?? 1)
    counts[depth] = restarts.get(depth) ?? (counts[depth] ?? startAt(depth) - 1) + 1
    counts.length = depth + 1
    restarts.delete(depth)
    const level = levelAt(depth)
    if (!level || level.value('numFmt') === 'bullet') return '-'
    return (level.value('lvlText') ?? '').replace(/%(\d)/g, (_, digit) => {
      const format = levelAt(digit - 1)?.value('numFmt')
      return format === 'none' ? '' : spell(counts[digit - 1] ?? startAt(digit - 1), format)
    })
  }
}
