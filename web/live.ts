// The page's one line to the gateway. While the page is in view, all that it shows of a person and a chat comes from here.
import { batch, signal } from '@preact/signals'
import type { LiveLine } from '../shared/api/conversations.ts'
import type { Me } from '../shared/api/people.ts'
import { LineSplitter } from '../shared/lines.ts'
import { send, signedOut, toTrouble } from './api.ts'
import { chosenLanguage } from './language.ts'

/** The gateway writes something every second, so a longer silence is a dead line. */
const SILENCE_MS = 6000
const FIRST_PAUSE_MS = 250
const LONGEST_PAUSE_MS = 5000

export const me = signal<Me | undefined>(undefined)
export const listVersion = signal('')
/** Why the page is not current, if it isn't. */
export const outage = signal<ReturnType<typeof toTrouble> | undefined>(undefined)
/** Counts the times that the page came back into view or got its line back. What it loaded before is then loaded again. */
export const returns = signal(0)

interface Watcher {
  query(): Record<string, string>
  take(line: LiveLine): void
}

let watcher: Watcher | undefined
let line = new AbortController()
let failures = 0

export function watch(next?: Watcher): void {
  watcher = next
  connect()
}

export function connect(): void {
  line.abort()
  line = new AbortController()
  if (!document.hidden && !signedOut.peek()) void follow(line.signal)
}

async function follow(replaced: AbortSignal): Promise<void> {
  const stop = new AbortController()
  const abort = () => stop.abort()
  replaced.addEventListener('abort', abort)
  let timer = setTimeout(abort, SILENCE_MS)
  let failure: unknown
  try {
    const { body } = await send('GET', `/app/api/live?${new URLSearchParams(watcher?.query())}`, undefined, stop.signal)
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader()
    const splitter = new LineSplitter()
    for (let piece = await reader?.read(); piece?.value && !replaced.aborted; piece = await reader?.read()) {
      clearTimeout(timer)
      timer = setTimeout(abort, SILENCE_MS)
      for (const text of splitter.feed(piece.value)) if (!replaced.aborted) batch(() => take(JSON.parse(text)))
    }
  } catch (error) {
    failure = error
  }
  clearTimeout(timer)
  if (replaced.aborted) return
  // A line that was closed is simply opened again. One that went silent has already kept the person waiting.
  if (failures++ || stop.signal.aborted) outage.value = toTrouble(failure)
  abort()
  setTimeout(() => replaced.aborted || connect(), Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (failures - 1)))
}

function take(news: LiveLine): void {
  // A fresh page, so that nothing of whoever was signed in before stays on it.
  if (news.me && me.value && news.me.id !== me.value.id) {
    line.abort()
    location.replace('/')
    return
  }
  if (failures) returns.value++
  failures = 0
  outage.value = undefined
  if (news.me) {
    me.value = news.me
    chosenLanguage.value = news.me.language
  }
  if (news.listVersion) listVersion.value = news.listVersion
  watcher?.take(news)
}

document.addEventListener('visibilitychange', () => {
  if (!document.hidden) returns.value++
  connect()
})
for (const type of ['online', 'offline']) addEventListener(type, connect)
