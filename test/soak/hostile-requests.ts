// How the hostile member sends. It uses node:http, because fetch can neither stall an upload nor leave a reply unread.
import { once } from 'node:events'
import { Agent, type IncomingMessage, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { Fault, isFaultCode } from '../../shared/faults.ts'
import { asking, type Client } from '../support/client.ts'
import { askFor } from './hostile-answers.ts'
import { bytesOf, CHAT_PATH, INPUTS, MB } from './hostile-inputs.ts'

/** The gateway cuts off a caller that reads nothing for 60 s. */
const UNREAD_MS = 65_000
/** An upload that has not been refused by then is being read. */
const REFUSAL_MS = 2000
/** On the Worker, the memory that everybody shares can run out just before one person's share does. */
const NO_ROOM = ['429 rate_limited', '503 overloaded']

interface Sending {
  /** Aborts when the request is over, or counts as hung. */
  signal: AbortSignal
  /** Aborts when the spell ends, and the member gives up what it was holding open. */
  spellOver: AbortSignal
  /** A kind that lingers calls this once the gateway has taken it in. */
  onHeld(): void
}

export interface HostileKind {
  name: string
  /** Resolves to the outcome. */
  send(member: Client, sending: Sending): Promise<string>
  through: string[]
  /** It stays open while the member sends others. */
  lingers?: boolean
}

/** Sends `bytes`, and stalls if `length` promises more. */
function post(member: Client, path: string, bytes: Buffer, signal: AbortSignal, length = bytes.length) {
  const headers = {
    authorization: `Bearer ${member.key}`,
    'content-type': 'application/json',
    'content-length': length,
  }
  // A connection of its own is kept alive as an SDK's is, but never passes one request's trouble on to the next.
  const agent = new Agent({ keepAlive: true })
  signal.addEventListener('abort', () => agent.destroy())
  return new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(member.url + path, { method: 'POST', headers, agent, signal }, resolve).on('error', reject)
    // A write can still fail after an early refusal has been read, when the request no longer listens.
    outgoing.on('socket', (socket) => socket.on('error', reject))
    if (length > bytes.length) outgoing.write(bytes)
    else outgoing.end(bytes)
  })
}

function parsed(json: string) {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}

/** "answered", one of the product's errors as "429 rate_limited", or "unclear" with what came instead. */
async function outcomeOf(response: IncomingMessage): Promise<string> {
  const body = await text(response)
  const isStream = response.headers['content-type']?.startsWith('text/event-stream')
  const last = parsed(isStream ? body.match(/(?<=^data: )\{.*/gm)?.at(-1) : body)
  const { error } = last ?? {}
  if (!error && response.statusCode === 200 && (isStream ? body.includes('data: [DONE]') : last?.id)) return 'answered'
  // Anthropic's form of an error has no code.
  const code = error?.code ?? (last?.type === 'error' && error?.type)
  // An error in a stream comes after its status.
  const status = isStream && isFaultCode(code) ? new Fault(code).status : response.statusCode
  if (code && error.message && status >= 400 && status !== 500) return `${status} ${code}`
  return `unclear: ${response.statusCode} ${body.slice(-200).replace(/\s+/g, ' ').trim()}`
}

/** `signal` takes the listener off again. */
const aborted = async (watched: AbortSignal, signal: AbortSignal) =>
  watched.aborted || once(watched, 'abort', { signal })
const spaces = Buffer.alloc(24 * MB, ' ')
const flood = Buffer.from(JSON.stringify({ ...asking(askFor('flood')), stream: true }))
const stall = (member: Client, size: number, signal: AbortSignal) =>
  post(member, CHAT_PATH, spaces.subarray(0, size), signal, size + 1).then(outcomeOf)

const UNFINISHED: HostileKind[] = [
  {
    name: 'an upload that stalls',
    lingers: true,
    through: ['408 upload_stalled', 'held open'],
    async send(member, { signal, spellOver, onHeld }) {
      const upload = stall(member, MB / 4, signal)
      const refusal = await Promise.race([upload, sleep(REFUSAL_MS)])
      if (refusal) return refusal
      onHeld()
      return Promise.race([upload, aborted(spellOver, signal).then(() => 'held open')])
    },
  },
  {
    name: 'stalled uploads past the share of memory',
    through: ['share filled'],
    async send(member, { signal }) {
      const endings: string[] = []
      const uploads = [1, 2, 3, 4, 5, 6].map(async () => endings.push(await stall(member, spaces.length, signal)))
      await Promise.race(uploads)
      await sleep(REFUSAL_MS)
      // A refusal for the rate would have ended all of them.
      const isHeld = endings.length < uploads.length
      return endings.find((ending) => !NO_ROOM.includes(ending)) ?? (isHeld ? 'share filled' : endings[0])
    },
  },
  {
    name: 'a stream that is never read',
    lingers: true,
    through: ['left unread'],
    async send(member, { signal, spellOver, onHeld }) {
      const response = await post(member, CHAT_PATH, flood, signal)
      if (response.statusCode !== 200) return outcomeOf(response)
      onHeld()
      await sleep(UNREAD_MS, undefined, { signal: spellOver }).catch(() => {})
      return 'left unread'
    },
  },
  {
    name: 'a stream that is dropped at once',
    through: ['dropped'],
    async send(member, { signal }) {
      const response = await post(member, CHAT_PATH, flood, signal)
      return response.statusCode === 200 ? 'dropped' : outcomeOf(response)
    },
  },
]

export function hostileKinds(): HostileKind[] {
  const complete = Object.entries(INPUTS).map(([name, input]): HostileKind => {
    const bytes = bytesOf(input)
    return {
      name,
      through: [input.through],
      send: (member, { signal }) => post(member, input.path ?? CHAT_PATH, bytes, signal).then(outcomeOf),
    }
  })
  return [...complete, ...UNFINISHED]
}
