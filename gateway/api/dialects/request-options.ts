import type { Context } from 'hono'
import { AID_NAMES, type AidName } from '../../../shared/aids.ts'
import { textOf } from '../../../shared/chat.ts'
import { duration } from '../../../shared/config/values.ts'
import { Fault } from '../../../shared/faults.ts'
import type { ChatOptions } from '../../plan/plan.ts'
import type { AppEnv } from '../http/env.ts'
import type { Exchange } from './dialect.ts'

/** These summarise their history when they are told that it is too long. */
const COMPACTING_AGENTS = /^(claude-cli|codex[\w-]*|opencode)\//i

function choice<const T extends string>(c: Context, name: string, allowed: T[]): T | undefined {
  const value = c.req.header(name)?.toLowerCase() as T | undefined
  if (!value || allowed.includes(value)) return value || undefined
  throw new Fault('bad_request', `The header ${name} must be ${allowed.join(' or ')}.`, { param: name })
}

function budget(c: Context): number | undefined {
  const name = 'x-hearthgate-budget'
  const value = c.req.header(name)
  if (!value) return undefined
  const { data, error } = duration.safeParse(value)
  if (error) throw new Fault('bad_request', `The header ${name}: ${error.issues[0]?.message}.`, { param: name })
  return data
}

function aids(c: Context): AidName[] | undefined {
  const name = 'x-hearthgate-aids'
  const written = c.req.header(name)?.toLowerCase()
  if (!written) return undefined
  const known: string[] = Object.values(AID_NAMES)
  const names = written === 'none' ? [] : written.split(',').map((each) => each.trim())
  if (names.every((each) => known.includes(each))) return names as AidName[]
  throw new Fault('bad_request', `The header ${name} must be none, or a list of: ${known.join(', ')}.`, { param: name })
}

/** Open WebUI's titles and tags: marked by a header filled from {{TASK}}, or known by their default prompts. */
function isBackgroundTask(c: Context, { chat, stream }: Exchange): boolean {
  const task = c.req.header('x-hearthgate-task')
  if (task && task !== '{{TASK}}') return true
  const [only] = chat.messages
  return !stream && chat.messages.length === 1 && only !== undefined && textOf(only).startsWith('### Task:')
}

/** Reads the request's headers. A misspelt value is refused: it may have been meant to keep a prompt home. */
export function requestOptions(c: Context<AppEnv>, exchange: Exchange): Omit<ChatOptions, 'api' | 'origin'> {
  const priority = choice(c, 'x-hearthgate-priority', ['chat', 'background'])
  const overflow = choice(c, 'x-hearthgate-overflow', ['shed', 'error'])
  return {
    stream: exchange.stream,
    route: choice(c, 'x-hearthgate-route', ['local', 'cloud']),
    guard: choice(c, 'x-hearthgate-guard', ['on', 'off']) !== 'off',
    aids: aids(c),
    prepares: choice(c, 'x-hearthgate-prepare', ['1', '0']) === '1',
    compacts: overflow ? overflow === 'error' : COMPACTING_AGENTS.test(c.req.header('user-agent') ?? ''),
    interactive: choice(c, 'x-hearthgate-events', ['1', '0']) === '1' && exchange.stream,
    background: priority ? priority === 'background' : isBackgroundTask(c, exchange),
    firstToken: budget(c),
    sending: {
      key: c.req.header('idempotency-key') || undefined,
      onDelivered: (listener) => c.env.connection.onDelivered(listener),
    },
  }
}
