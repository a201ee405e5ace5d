import { useEffect, useState } from 'preact/hooks'

const SETTLE_MS = 700

/** False for a moment after `spot` has changed. The second half of a double tap must not land on what has just come there. */
export function useSettled(spot: unknown, settledAtFirst?: unknown): boolean {
  const [settledAt, setSettledAt] = useState(settledAtFirst)
  useEffect(() => {
    const timer = setTimeout(setSettledAt, SETTLE_MS, spot)
    return () => clearTimeout(timer)
  }, [spot])
  return settledAt === spot
}
