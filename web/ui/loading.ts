import { useEffect, useState } from 'preact/hooks'
import { api, signedOut } from '../api.ts'
import { toast } from './toast.tsx'

/** The last value stays while the next one loads. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[], everyMs?: number) {
  const [value, setValue] = useState<T>()
  const [round, setRound] = useState(0)
  useEffect(() => {
    let current = true
    const run = () =>
      load().then(
        (loaded) => current && setValue(loaded),
        (error: Error) => current && !signedOut.value && toast(error.message),
      )
    void run()
    const timer = everyMs && setInterval(() => document.hidden || run(), everyMs)
    return () => {
      current = false
      clearInterval(timer)
    }
  }, [...inputs, round])
  return { value, reload: () => setRound((last) => last + 1) }
}

export const useApi = <T>(path: string, { version, everyMs }: { version?: number; everyMs?: number } = {}) =>
  useLoaded(() => api<T>('GET', path), [path, version], everyMs)
