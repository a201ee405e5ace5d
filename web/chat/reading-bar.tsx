import { useEffect, useState } from 'preact/hooks'
import { t } from '../language.ts'

const TICK_MS = 250
/** It is a forecast, so it never claims to be done. */
const NEARLY = 0.95

export function ReadingBar({ ms }: { ms: number }) {
  const [elapsed, setElapsed] = useState(0)
  useEffect(() => {
    const startedAt = Date.now()
    const timer = setInterval(() => setElapsed(Date.now() - startedAt), TICK_MS)
    return () => clearInterval(timer)
  }, [])
  return <progress aria-label={t('answer.readingBar')} value={Math.min(NEARLY, elapsed / ms)} />
}
