import { useEffect, useState } from 'preact/hooks'
import { api, signedOut, toTrouble } from '../api.ts'
import { returns } from '../live.ts'
import { toast } from './toast.tsx'
import { troubleText } from './trouble.ts'

const RETRY_MS = 3000

/** The last value stays while the next one loads. It is loaded again when `version` changes or the page comes back. */
export function useApi<T>(path: string, { version, everyMs }: { version?: unknown; everyMs?: number } = {}) {
  const [value, setValue] = useState<T>()
  const [round, setRound] = useState(0)
  useEffect(() => {
    let current = true
    let timer: ReturnType<typeof setTimeout>
    async function load() {
      let nextMs = everyMs
      try {
        const loaded = await api<T>('GET', path)
        if (current) setValue(loaded)
      } catch (error) {
        const trouble = toTrouble(error)
        // The top bar tells of a lost line.
        if (trouble.isPassing) nextMs = RETRY_MS
        else if (current && !signedOut.value) toast(troubleText(trouble))
      }
      if (current && nextMs) timer = setTimeout(() => document.hidden || load(), nextMs)
    }
    void load()
    return () => {
      current = false
      clearTimeout(timer)
    }
  }, [path, version, round, returns.value])
  return { value, reload: () => setRound((last) => last + 1) }
}
