// Reads the single-turn files of the Berkeley Function Calling Leaderboard, from the first release to version 4.

import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import * as z from 'zod'
import type { JsonSchema, Message, Tool } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import { isObject } from '../../shared/json.ts'
import { type Line, readLines } from './json-lines.ts'
import { messages, toolFunction } from './own-format.ts'
import { type ExpectedCall, type Question, typeOf, UNSTATED } from './suite.ts'

/** The files use the type names of Python, Java and JavaScript. */
const TYPE_NAMES = {
  integer: ['integer', 'byte', 'short', 'long', 'bigint'],
  number: ['number', 'float', 'double'],
  string: ['string', 'char'],
  boolean: ['boolean', 'bool'],
  array: ['array', 'list', 'tuple', 'arraylist', 'queue', 'stack'],
  object: ['object', 'dict', 'hashmap', 'hashtable'],
}

const entry = z.object({
  id: z.string().optional(),
  // Text at first, then a list of messages, and since version 3 a list of turns.
  question: z.union(
    [
      z.string().transform((content): Message[] => [{ role: 'user', content }]),
      messages,
      z.tuple([messages]).transform(([turn]) => turn),
    ],
    'only questions of one turn can be graded',
  ),
  function: z.union([z.array(toolFunction), toolFunction.transform((only) => [only])], 'write a list of functions'),
})

const callsByName = z.record(z.string(), z.record(z.string(), z.array(z.unknown())))
const answer = z.union(
  [
    z.object({ id: z.string().optional(), ground_truth: z.union([z.array(callsByName), callsByName]) }),
    callsByName.transform((calls) => ({ id: undefined, ground_truth: calls })),
  ],
  'only answers that list the accepted values of each argument can be graded',
)

export const isBerkeley = ({ value }: Line) => isObject(value) && ('function' in value || 'initial_config' in value)

export function readBerkeley(file: string, lines: Line[], answersFile?: string): Map<Line, Question> {
  const entries = lines.map((line) => ({ line, ...line.read(entry) }))
  const fixed = fixedExpectation(entries[0]?.id ?? basename(file))
  const answers = fixed ? undefined : readAnswers(answersFile ?? join(dirname(file), 'possible_answer', basename(file)))
  return new Map(
    entries.map(({ line, id, question, function: functions }, index) => {
      const tools = functions.map(toTool)
      const calls = answers?.get(id) ?? answers?.get(index)
      const expect = fixed ?? calls?.map(([name, values]) => toExpectedCall(name, values, tools))
      if (!expect) throw line.mistake('the answers file has no answer to this question')
      const labels = { id: id ?? `line-${line.number}`, language: UNSTATED, type: typeOf(expect) }
      return [line, { ...labels, messages: question, tools, expect }]
    }),
  )
}

/** These categories have no answers. The first release's "relevance" became "irrelevance" later. */
function fixedExpectation(name: string): Question['expect'] | undefined {
  if (name.includes('live_relevance')) return 'any'
  return name.includes('relevance') ? [] : undefined
}

/** Keyed by id, or by position where there are no ids. */
function readAnswers(file: string) {
  if (!existsSync(file))
    throw new Fault('setup', `${file} is missing: put the leaderboard's answers there, or name them with --answers`)
  const answers = new Map<unknown, [string, Record<string, unknown[]>][]>()
  for (const [index, line] of readLines(file).entries()) {
    const { id, ground_truth: truth } = line.read(answer)
    answers.set(id ?? index, [truth].flat().flatMap(Object.entries))
  }
  return answers
}

/** OpenAI's rule for names has no dots, so the leaderboard replaces them too. */
const legalName = (name: string) => name.replaceAll('.', '_')

const toTool = ({ name, description, parameters }: z.output<typeof toolFunction>): Tool => ({
  type: 'function',
  function: { name: legalName(name), description, parameters: parameters && toJsonSchema(parameters) },
})

function toJsonSchema({ type, properties, items, ...rest }: JsonSchema): JsonSchema {
  const convert = (inner: unknown) => (isObject(inner) ? toJsonSchema(inner) : inner)
  // "any" and the like have no JSON type, which leaves them open.
  const [jsonType] = Object.entries(TYPE_NAMES).find(([, names]) => names.includes(String(type).toLowerCase())) ?? []
  return {
    ...(jsonType && { type: jsonType }),
    ...rest,
    ...(isObject(properties) && { properties: mapValues(properties, convert) }),
    ...(items !== undefined && { items: convert(items) }),
  }
}

function toExpectedCall(written: string, values: Record<string, unknown[]>, tools: Tool[]): ExpectedCall {
  const name = legalName(written)
  // The first release numbers repeated calls: f_1, f_2.
  const offered = tools.some((tool) => tool.function.name === name)
  return { name: offered ? name : name.replace(/[_ ]\d+$/, ''), arguments: mapValues(values, toChoices) }
}

/** A list of accepted values, in which "" means that the argument may be left out. */
function toChoices(accepted: unknown): unknown {
  if (!Array.isArray(accepted)) return toExpected(accepted)
  const choices = { $oneOf: accepted.map(toExpected) }
  return accepted.includes('') ? { $optional: choices } : choices
}

function toExpected(value: unknown): unknown {
  if (typeof value === 'string') return { $like: value }
  if (Array.isArray(value)) return value.map(toExpected)
  return isObject(value) ? mapValues(value, toChoices) : value
}

const mapValues = (object: Record<string, unknown>, change: (value: unknown) => unknown) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]))
