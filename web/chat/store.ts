import { batch, computed, signal } from '@preact/signals'
import {
  applied,
  type ConversationInfo,
  type Entry,
  type LiveLine,
  type Submission,
  type Submitted,
} from '../../shared/api/conversations.ts'
import { LineSplitter } from '../../shared/lines.ts'
import { ApiError, api, send } from '../api.ts'
import { go } from '../router.tsx'
import { me } from '../session.ts'
import { toast } from '../ui/toast.tsx'

export const CONVERSATIONS = '/app/api/conversations'
const RECONNECT_MS = 1500
const RESEND_MS = 500
/** The gateway writes something every second, so a longer silence is a dead connection. */
const SILENCE_MS = 6000

export const conversation = signal<ConversationInfo | undefined>(undefined)
export const entries = signal<Entry[]>([])
/** Home only was turned on in this page. That counts from the tap, however long the gateway takes to hear of it. */
const keptHome = signal(false)
/** The gateway has not confirmed that yet. */
export const isSavingHomeOnly = signal(false)
export const homeOnly = computed(() => keptHome.value || conversation.value?.homeOnly === true)
/** Changes whenever the list of conversations has. */
export const listVersion = signal(0)

const chosen = signal(localStorage.getItem('model'))
export const chatModels = computed(() => me.value?.offered.filter(({ chat }) => chat) ?? [])
export const model = computed(() => {
  // An assistant without its tools is nobody's first choice.
  const all = [...chatModels.value].sort(
    (a, b) => Number(a.assistant && !a.runsTools) - Number(b.assistant && !b.runsTools),
  )
  return (
    all.find(({ name }) => name === chosen.value) ??
    all.find(({ online, loaded }) => online && loaded) ??
    all.find(({ online }) => online) ??
    all[0]
  )
})

/** The provider that the page says may answer. A message is sent with leave to go there, and nowhere else. */
export const provider = computed(() => (model.value?.cloud && !homeOnly.value && me.value?.provider) || undefined)

export const isWriting = computed(() => {
  const last = entries.value.at(-1)
  return last?.role === 'assistant' && !last.end
})

export function choose(name: string): void {
  chosen.value = name
  localStorage.setItem('model', name)
}

/** Aborted when another conversation is opened, or the same one anew. */
let viewing = new AbortController()
/** The id of the conversation that this page is starting or loading. */
let comingId: Promise<string | undefined> | undefined
/** Changes of Home only reach the gateway one at a time, in the order of the taps. */
let switching: Promise<unknown> = Promise.resolve()
let taps = 0

function view(info: ConversationInfo | undefined, shown: Entry[]): void {
  viewing.abort()
  viewing = new AbortController()
  comingId = undefined
  batch(() => {
    conversation.value = info
    entries.value = shown
    if (!info) keptHome.value = false
    if (info) chosen.value = info.model
  })
  if (info && isWriting.value) void follow(info.id, viewing.signal)
}

export async function open(id?: string): Promise<void> {
  if (!id || id !== conversation.value?.id) view(undefined, [])
  if (!id) return
  comingId = Promise.resolve(id)
  const { signal } = viewing
  try {
    const loaded = await api<{ conversation: ConversationInfo; entries: Entry[] }>('GET', `${CONVERSATIONS}/${id}`)
    if (!signal.aborted) view(loaded.conversation, loaded.entries)
  } catch (error) {
    if (signal.aborted || !(error instanceof ApiError)) return
    if (error.status === 404) {
      toast(error.message)
      go('/', 'replaceState')
    } else if (error.status !== 401) setTimeout(() => signal.aborted || open(id), RECONNECT_MS)
  }
}

/** The answer goes on without us, so after any break the conversation is simply read again. */
async function follow(id: string, signal: AbortSignal): Promise<void> {
  const stop = new AbortController()
  const abort = () => stop.abort()
  signal.addEventListener('abort', abort)
  let timer = setTimeout(abort, SILENCE_MS)
  let pause = 0
  try {
    const { body } = await send('GET', `${CONVERSATIONS}/${id}/live`, undefined, stop.signal)
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader()
    const splitter = new LineSplitter()
    for (let piece = await reader?.read(); piece?.value && !signal.aborted; piece = await reader?.read()) {
      clearTimeout(timer)
      timer = setTimeout(abort, SILENCE_MS)
      const lines = splitter.feed(piece.value)
      batch(() => lines.map((line) => JSON.parse(line)).forEach(take))
    }
  } catch {
    pause = RECONNECT_MS
  }
  clearTimeout(timer)
  if (!signal.aborted && isWriting.value) setTimeout(() => signal.aborted || open(id), pause)
}

function take({ position, answer, events }: LiveLine): void {
  const last = entries.value.at(-1)
  if (answer) entries.value = [...entries.value.slice(0, position), answer]
  else if (events && last?.role === 'assistant')
    entries.value = [...entries.value.slice(0, -1), events.reduce(applied, last)]
}

export async function submit(
  asked: Pick<Submission, 'action' | 'position' | 'text' | 'photos' | 'documents'>,
): Promise<void> {
  const id = conversation.value?.id
  const { signal } = viewing
  const body: Submission = {
    ...asked,
    model: model.value?.name ?? '',
    homeOnly: keptHome.value,
    mayGoTo: provider.value ? [provider.value] : [],
  }
  const sending = api<Submitted>('POST', id ? `${CONVERSATIONS}/${id}` : CONVERSATIONS, body)
  if (!id) comingId = sending.then((made) => made.conversation.id).catch(() => undefined)
  const submitted = await sending.catch((error) => {
    if (error.status === 409 && id && !signal.aborted) void open(id)
    throw error
  })
  listVersion.value++
  if (signal.aborted) return
  view(submitted.conversation, [...entries.value.slice(0, asked.position), ...submitted.added])
  if (!id) go(`/c/${submitted.conversation.id}`, 'replaceState')
}

async function update(id: string, fields: { title?: string; homeOnly?: boolean }): Promise<void> {
  const info = await api<ConversationInfo>('PATCH', `${CONVERSATIONS}/${id}`, fields)
  if (conversation.value?.id === id) conversation.value = info
}

export async function rename(id: string, title: string): Promise<void> {
  await update(id, { title })
  listVersion.value++
}

/** On counts at once, and is sent until the gateway has it. Off counts only when the gateway has stored it. */
export function setHomeOnly(on: boolean): Promise<void> {
  const target = conversation.value?.id ?? comingId
  const tap = ++taps
  if (on || !target) keptHome.value = on
  isSavingHomeOnly.value = on && target !== undefined
  const saved = switching.then(async () => {
    const id = await target
    while (id && !(await storedHomeOnly(id, on))) await new Promise((again) => setTimeout(again, RESEND_MS))
    if (!on && tap === taps && id === conversation.value?.id) keptHome.value = false
  })
  switching = saved
    .catch(() => {})
    .then(() => {
      if (tap === taps) isSavingHomeOnly.value = false
    })
  return saved
}

/** False if turning it on has to be tried again. */
async function storedHomeOnly(id: string, on: boolean): Promise<boolean> {
  try {
    await update(id, { homeOnly: on })
    return true
  } catch (error) {
    if (on && error instanceof ApiError && (error.status === 0 || error.status >= 500)) return false
    throw error
  }
}

export async function remove(): Promise<void> {
  await api('DELETE', `${CONVERSATIONS}/${conversation.value?.id}`)
  listVersion.value++
  go('/', 'replaceState')
}

export const stop = () => api('POST', `${CONVERSATIONS}/${conversation.value?.id}/stop`)
