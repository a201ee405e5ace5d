import * as z from 'zod'
import type { Message, Tool } from '../../shared/chat.ts'
import { isObject } from '../../shared/json.ts'
import { mistakeIn } from '../expected.ts'
import type { Line } from './json-lines.ts'
import { type Question, typeOf, UNSTATED } from './suite.ts'

const object = z.record(z.string(), z.unknown())
const text = z.string().trim().min(1, 'write some text')
const label = text.toLowerCase()

export const toolFunction = z.looseObject({
  name: text,
  description: z.string().optional(),
  parameters: object.optional(),
})
export const messages = z.array(z.looseObject({ role: z.enum(['system', 'user', 'assistant', 'tool']) })).min(1)

/** With or without OpenAI's `{type, function}` around it. */
const tool = z
  .preprocess((value) => (isObject(value) && 'function' in value ? value.function : value), toolFunction)
  .transform((described): Tool => ({ type: 'function', function: described }))

const sharedKeys = z.strictObject({ tools: z.array(tool).min(1), system: text, language: label, type: label }).partial()

const EXPECT_HINT = 'write a list of calls such as [{"name": "f", "arguments": {}}], [] for no call, or "any"'
const questionKeys = sharedKeys.extend({
  id: z.union([text, z.number().transform(String)]).optional(),
  question: z.union([text, messages], 'write text, or a list of messages'),
  expect: z.union(
    [z.literal('any'), z.array(z.strictObject({ name: text, arguments: object.default({}) }))],
    EXPECT_HINT,
  ),
})

/** A line without a question sets `tools`, `system`, `language` or `type` for the lines after it. */
export function readOwnFormat(lines: Line[]): Map<Line, Question> {
  const questions = new Map<Line, Question>()
  let shared: z.output<typeof sharedKeys> = {}
  for (const line of lines) {
    const asks = isObject(line.value) && ('question' in line.value || 'expect' in line.value)
    if (asks) questions.set(line, toQuestion(line, { ...shared, ...line.read(questionKeys) }))
    else shared = { ...shared, ...line.read(sharedKeys) }
  }
  return questions
}

function toQuestion(line: Line, keys: z.output<typeof questionKeys>): Question {
  const { id = `line-${line.number}`, question, system, tools, expect, language = UNSTATED } = keys
  if (!tools) throw line.mistake('add "tools" here, or on a line of their own above')
  const mistake = mistakeIn(expect)
  if (mistake) throw line.mistake(`expect: ${mistake}`)
  const asked: Message[] = typeof question === 'string' ? [{ role: 'user', content: question }] : question
  const messages: Message[] = system ? [{ role: 'system', content: system }, ...asked] : asked
  return { id, language, type: keys.type ?? typeOf(expect), messages, tools, expect }
}
