import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import { asking, type Client } from '../support/client.ts'

export const KB = 1024
export const MB = 1024 * KB
export const CHAT = '/v1/chat/completions'

export interface Outcome {
  status: number
  message?: string
}

export const SERVED: Outcome = { status: 200 }
export const refused = (status: number, words: string): Outcome => ({ status, message: expect.stringContaining(words) })

function outcomeFrom(status: number, body: string): Outcome {
  if (status === 200) return SERVED
  return { status, message: body.startsWith('{') ? JSON.parse(body).error.message : body }
}

export async function outcomeOf(pending: Response | Promise<Response>): Promise<Outcome> {
  const response = await pending
  return outcomeFrom(response.status, await response.text())
}

/** White space makes a body of any size that costs the engine nothing. */
export function padded(bytes: number, value: object = asking('hi')): Buffer {
  const body = Buffer.alloc(bytes, ' ')
  body.write(JSON.stringify(value))
  return body
}

/** A chat whose body holds exactly `count` JSON values. Seven of them are the chat and its list of zeros. */
export const withValues = (count: number, question = 'hi') => ({ ...asking(question), zeros: Array(count - 7).fill(0) })

/** A POST on a socket of its own, whose body the test writes. Without `length`, it is chunked. */
export function upload({ url, key }: Pick<Client, 'url' | 'key'>, path: string, length?: number) {
  const headers = {
    'content-type': 'application/json',
    'x-hearthgate-app': '1',
    ...(key && { authorization: `Bearer ${key}` }),
    ...(length === undefined ? { 'transfer-encoding': 'chunked' } : { 'content-length': length }),
  }
  // With "Connection: close", a refusal could be lost to a reset while the body is still being sent.
  const outgoing = request(url + path, {
    method: 'POST',
    headers: { ...headers, connection: 'keep-alive' },
    agent: false,
  })
  const outcome = new Promise<Outcome>((resolve) => {
    const broken = ({ message }: Error) => resolve({ status: 0, message })
    outgoing.on('error', broken)
    outgoing.on('response', (response) =>
      text(response).then((body) => resolve(outcomeFrom(response.statusCode, body)), broken),
    )
  })
  const state = {
    outcome,
    isOver: false,
    write: (bytes: Uint8Array) => new Promise((resolve) => outgoing.write(bytes, resolve)),
    finish(bytes?: Uint8Array) {
      outgoing.end(bytes)
      return outcome.finally(state.leave)
    },
    leave: () => void outgoing.destroy(),
  }
  outcome.then(() => Object.assign(state, { isOver: true }))
  return state
}
