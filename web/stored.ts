import { effect, type Signal, signal } from '@preact/signals'

/** A value that outlasts the page, and is the same in all of this browser's tabs. */
export function stored<T>(key: string, initial: T): Signal<T> {
  let text: string | null = null
  function read(): T {
    try {
      text = localStorage.getItem(key)
      return JSON.parse(text ?? '')
    } catch {
      return initial
    }
  }
  const value = signal(read())
  addEventListener('storage', (event) => {
    if (event.key === key) value.value = read()
  })
  effect(() => {
    const now = JSON.stringify(value.value)
    try {
      if (now !== text) localStorage.setItem(key, now)
      text = now
    } catch {
      // A browser that has no room, or stores nothing, still has the value until the page is closed.
    }
  })
  return value
}
