import { signal } from '@preact/signals'
import type { Me } from '../shared/api/people.ts'
import { type ApiError, api, signedOut } from './api.ts'

export const me = signal<Me | undefined>(undefined)
export const unreachable = signal(false)

export async function refreshMe(): Promise<void> {
  try {
    me.value = await api<Me>('GET', '/app/api/me')
    signedOut.value = unreachable.value = false
  } catch (error) {
    unreachable.value = (error as ApiError).status !== 401
  }
}

// A home computer may have woken up, or gone to sleep, while the page was away.
document.addEventListener('visibilitychange', () => document.hidden || signedOut.value || void refreshMe())
