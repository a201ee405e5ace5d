import type { soak } from './soak.ts'

type Result = Awaited<ReturnType<typeof soak>>

const MAX_GROWTH_MB = 5

/** What is wrong with a soak's result. */
export function complaintsOf(result: Result): string[] {
  return [...ofOrdinaryMembers(result), ...ofHostileMember(result), ...ofProcesses(result)]
}

const counted = (outcomes: Record<string, number>, isBad: (outcome: string) => boolean) =>
  Object.entries(outcomes)
    .filter(([outcome]) => isBad(outcome))
    .map(([outcome, count]) => `${count} ${outcome}`)

function ofOrdinaryMembers({ underFaults, spells, lost }: Result): string[] {
  return [
    ...counted(underFaults.outcomes, (outcome) => ['wrong', 'hung', 'error: internal'].includes(outcome)),
    ...spells
      .flatMap(({ outcomes }) => counted(outcomes, (outcome) => outcome !== 'right'))
      .map((complaint) => `${complaint}, with no fault`),
    ...lost.map((what) => `lost ${what}`),
  ]
}

function ofHostileMember({ hostile }: Result): string[] {
  const isNeverRight = (outcome: string) => outcome === 'hung' || outcome.startsWith('unclear')
  return Object.entries(hostile.calm).flatMap(([kind, calm]) =>
    [
      ...counted(hostile.underFaults[kind].outcomes, isNeverRight),
      ...counted(calm.outcomes, (outcome) => isNeverRight(outcome) || outcome === 'connection lost').map(
        (complaint) => `${complaint}, with no fault`,
      ),
      ...(calm.through ? [] : ['it never got through']),
    ].map((complaint) => `${kind}: ${complaint}`),
  )
}

function ofProcesses({ spells, unprovoked, internalErrors }: Result): string[] {
  const growth = (half) => spells[1][half].live - spells[0][half].live
  return [
    ...unprovoked.deaths.map((part) => `the ${part} died`),
    ...(unprovoked.tunnelClosings ? [`the tunnel closed by itself ${unprovoked.tunnelClosings} times`] : []),
    ...['gateway', 'daemon']
      .filter((half) => growth(half) > MAX_GROWTH_MB)
      .map((half) => `the ${half} grew by ${growth(half).toFixed(1)} MB`),
    ...(internalErrors ? [`${internalErrors} internal errors`] : []),
  ]
}
