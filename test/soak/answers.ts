// Every right answer follows from its question's id, so a lost, doubled or misdelivered token shows.
import type { ScriptedAnswer } from '../support/answer.ts'
import { contentOf, type EngineRequest } from '../support/engine.ts'
import { hostileReplyTo } from './hostile-answers.ts'
import { seeded } from './random.ts'

const TOKEN_GAP_MS = 100

export const TOOL_FAILED = 'The tool failed.'

export const question = (id: string) => `soak ${id}`

export const wordsOf = (id: string) => Array.from({ length: seeded(id).between(10, 50) }, (_, n) => `${id}é${n} `)

/** Plays the home engine and the cloud, which may be asked to go on where home broke off. */
export async function answerRightly(answer: ScriptedAnswer, request: EngineRequest): Promise<void> {
  const hostileReply = hostileReplyTo(request)
  if (hostileReply) return void (await hostileReply(answer))
  const { body, prompt } = request
  const id = /soak (\S+)/.exec(prompt)?.[1]
  if (!id) return void answer.text('ok')
  const result = /echo of [\w-]+/.exec(prompt)?.[0]
  if (result) return void answer.text(result)
  if (/^Error: /m.test(prompt)) return void answer.text(TOOL_FAILED)
  if (body.tools) return void answer.call(body.tools[0].function.name, { id })
  const said = body.messages.find(({ role }) => role === 'assistant')
  const words = wordsOf(id)
  const rest = words.join('').slice(said ? contentOf(said).length : 0)
  await answer.pace(rest.match(/\s*\S+ /g) ?? [], TOKEN_GAP_MS)
}
