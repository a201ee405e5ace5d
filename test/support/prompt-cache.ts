import { setTimeout as sleep } from 'node:timers/promises'
import { contentOf, type Script } from './engine.ts'

/** As templates write a prompt: the opening system message, the tools, and then the conversation. */
function written({ messages, tools = [] }): string {
  const turns = messages.map((each) => `<${each.role}>${contentOf(each)}${JSON.stringify(each.tool_calls) ?? ''}\n`)
  turns.splice(messages[0].role === 'system' ? 1 : 0, 0, ...tools.map((tool) => JSON.stringify(tool)))
  return turns.join('')
}

function sharedLength(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/** Has a scripted engine keep its last prompts and take time over what is new. Like a real one, it never stops midway. */
export class PromptCache {
  /** What it had to read for each request, in tokens of four characters. */
  readonly reads: { fresh: number; prompt: string; isSlice: boolean }[] = []
  readonly #msAToken: number
  readonly #room: number
  #kept: string[] = []

  constructor({ msAToken = 0, room = 1 } = {}) {
    this.#msAToken = msAToken
    this.#room = room
  }

  holds(text: string): boolean {
    return this.#kept.some((prompt) => prompt.includes(text))
  }

  before =
    (script: Script = 'ok'): Script =>
    async (answer, request) => {
      const prompt = written(request.body)
      const total = Math.ceil(prompt.length / 4)
      const cached = Math.floor(Math.max(0, ...this.#kept.map((kept) => sharedLength(prompt, kept))) / 4)
      await sleep((total - cached) * this.#msAToken)
      this.#kept = [...this.#kept, prompt].slice(-this.#room)
      this.reads.push({ fresh: total - cached, prompt, isSlice: request.body.max_tokens === 1 })
      Object.assign(answer.usage, { prompt: total, cached })
      return typeof script === 'string' ? script : script(answer, request)
    }
}

/** A conversation of about so many tokens, which no other begins like. Its last answer ends in "NAME ends." */
export function longChat(name: string, tokens = 2000) {
  const turns = Math.ceil(tokens / 400) * 2
  const text = (n) => `${name} ${n}. ${'The boiler was serviced in March and needs a new valve. '.repeat(14)}`
  return Array.from({ length: turns }, (_, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    content: n + 1 < turns ? text(n) : `${text(n)}${name} ends.`,
  }))
}

export const PREPARE = { headers: { 'x-hearthgate-prepare': '1' } }
