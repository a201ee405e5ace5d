const Z_95 = 1.959964

export interface Rate {
  count: number
  of: number
  /** The 95% confidence interval, as shares. */
  low: number
  high: number
}

export const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0)

/** Takes the results of each question's repeats. */
export function rateOf(questions: boolean[][]): Rate {
  const tallies = questions.map((repeats) => ({ count: repeats.filter(Boolean).length, of: repeats.length }))
  const count = sum(tallies.map((tally) => tally.count))
  const of = sum(tallies.map((tally) => tally.of))
  if (!of) return { count, of, low: 0, high: 1 }
  return { count, of, ...wilson(count / of, effectiveSize(tallies, count / of, of)) }
}

/** Repeats of a question tend to agree, so they are worth less than as many new questions (Kish's design effect). */
function effectiveSize(tallies: { count: number; of: number }[], share: number, trials: number): number {
  const questions = tallies.length
  if (questions === 1) return trials
  if (share === 0 || share === 1) return questions
  const scatter = sum(tallies.map(({ count, of }) => (count - share * of) ** 2))
  const variance = (scatter / trials ** 2) * (questions / (questions - 1))
  return Math.min(trials, Math.max(questions, (share * (1 - share)) / variance))
}

function wilson(share: number, size: number) {
  const weight = Z_95 ** 2 / size
  const centre = (share + weight / 2) / (1 + weight)
  const margin = Math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
  const rounded = (bound: number) => Math.abs(Number(bound.toFixed(4)))
  return { low: rounded(centre - margin), high: rounded(centre + margin) }
}

export type Spread = Record<'min' | 'q1' | 'median' | 'q3' | 'p95' | 'max', number>

export function spreadOf(values: number[]): Spread | null {
  if (!values.length) return null
  const sorted = values.toSorted((a, b) => a - b)
  const at = (share: number) => {
    const place = share * (sorted.length - 1)
    const [below = 0, above = below] = sorted.slice(Math.floor(place), Math.floor(place) + 2)
    return Math.round(below + (above - below) * (place % 1))
  }
  return { min: at(0), q1: at(0.25), median: at(0.5), q3: at(0.75), p95: at(0.95), max: at(1) }
}

/** How often each name occurs, the commonest first. */
export function tally(names: string[]): Record<string, number> {
  const counts = [...Map.groupBy(names, (name) => name)].map(([name, { length }]) => [name, length] as const)
  return Object.fromEntries(counts.sort(([, a], [, b]) => b - a))
}
