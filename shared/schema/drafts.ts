// The validator's drafts, with the keywords replaced that are slow on large input or let wrong values pass.
// Every keyword and every error is charged to the running budget of work.

import {
  type Draft,
  draft04,
  draft06,
  draft07,
  draft2019,
  draft2020,
  extendDraft,
  type Keyword,
  settings,
} from 'json-schema-library'
import * as z from 'zod'
import { canonical, isObject } from '../json.ts'
import { NODE_STEPS, spend, spendOnCharacters } from '../work.ts'
import { matcherOf } from './patterns.ts'

// By default `_id` gets past `additionalProperties: false`.
settings.propertyBlacklist = []

const pattern: Keyword = {
  id: 'pattern',
  keyword: 'pattern',
  addValidate: ({ schema }) => typeof schema.pattern === 'string',
  validate: ({ node, data, pointer }) =>
    typeof data === 'string' && !matcherOf(node.schema.pattern).test(data)
      ? node.createError('pattern-error', { pointer, schema: node.schema, value: data }, '')
      : undefined,
}

const uniqueItems: Keyword = {
  id: 'uniqueItems',
  keyword: 'uniqueItems',
  addValidate: ({ schema }) => schema.uniqueItems === true,
  validate: ({ node, data, pointer }) =>
    Array.isArray(data) && new Set(data.map(canonical)).size < data.length
      ? node.createError('unique-items-error', { pointer, schema: node.schema, value: data }, '')
      : undefined,
}

const choices = new WeakMap<unknown[], Set<string>>()

const oneOfChoices: Keyword = {
  id: 'enum',
  keyword: 'enum',
  addValidate: ({ schema }) => Array.isArray(schema.enum),
  validate({ node, data, pointer }) {
    const listed: unknown[] = node.schema.enum
    const texts = choices.get(listed) ?? new Set(listed.map(canonical))
    choices.set(listed, texts)
    return texts.has(canonical(data))
      ? undefined
      : node.createError('enum-error', { pointer, schema: node.schema, value: data }, '')
  },
}

/** With the library's own extension, a caller could have any amount of text written for each error. */
const noOwnMessages: Keyword = {
  id: 'errorMessages',
  keyword: 'errorMessages',
  parse: ({ schema }) => void delete schema.errorMessages,
}

const widthOf = (value: unknown) =>
  typeof value === 'string'
    ? value.length / 8
    : Array.isArray(value)
      ? value.length
      : isObject(value)
        ? Object.keys(value).length
        : 0

function charged(original: Keyword): Keyword {
  const { keyword, validate } = original
  if (!validate) return original
  return {
    ...original,
    validate(params) {
      const { node, data, path } = params
      // A dynamic reference is looked up among all the steps taken so far.
      const lookUp = node.schema.$dynamicRef || node.schema.$recursiveRef ? (path?.length ?? 0) : 0
      spend(NODE_STEPS + 2 * widthOf(data) + (keyword === 'enum' ? 0 : widthOf(node.schema[keyword])) + lookUp)
      return validate(params as never)
    },
  }
}

/** Writing a message costs as much as the value is long, and few are read. So each is written only when it is read. */
function lazyErrors({ errors }: Draft): Draft['errors'] {
  const lazy = Object.entries(errors).map(([code, template]) => [
    code,
    (data: Record<string, unknown>) => {
      spend(NODE_STEPS)
      if (typeof data.value === 'string') spendOnCharacters(data.value.length)
      const shown = (key: string) =>
        typeof data[key] === 'object' ? JSON.stringify(data[key]) : String(data[key] ?? '')
      return {
        type: 'error',
        code,
        data,
        get message() {
          return String(template).replace(/\{\{(\w+)\}\}/g, (_, key: string) => shown(key))
        },
      }
    },
  ])
  return Object.fromEntries(lazy)
}

function withSafePatterns(original: Keyword): Keyword {
  return {
    ...original,
    parse(node) {
      const errors = original.parse?.(node)
      for (const each of node.patternProperties ?? []) each.pattern = matcherOf(each.name) as RegExp
      return errors
    },
  }
}

type Format = Draft['formats'][string]

/** Longer than any date, duration or e-mail address. The library checks these with patterns that backtrack. */
const LONGEST_FORMAT = 320
const MORE_FORMATS = { uri: z.url(), url: z.url(), ipv4: z.ipv4(), ipv6: z.ipv6(), hostname: z.hostname() }

/** The library takes an empty string for a date or an address. */
const textFormat =
  (fits: (text: string, params: Parameters<Format>[0]) => boolean): Format =>
  (params) => {
    const { node, data, pointer } = params
    if (typeof data !== 'string' || (data && fits(data, params))) return undefined
    return node.createError('format-error', { pointer, schema: node.schema, value: data }, '')
  }

function mended(draft: Draft): Draft {
  const own = ['date', 'date-time', 'time', 'duration', 'email', 'uuid'].map((name) => [
    name,
    textFormat((text, params) => text.length <= LONGEST_FORMAT && !draft.formats[name]?.(params)),
  ])
  const more = Object.entries(MORE_FORMATS).map(([name, shape]) => [
    name,
    textFormat((text) => shape.safeParse(text).success),
  ])
  const patternProperties = draft.keywords.filter(({ keyword }) => keyword === 'patternProperties')
  const extended = extendDraft(draft, {
    keywords: [pattern, uniqueItems, oneOfChoices, noOwnMessages, ...patternProperties.map(withSafePatterns)],
    formats: Object.fromEntries([...own, ...more]),
    errors: lazyErrors(draft),
  })
  return { ...extended, keywords: extended.keywords.map(charged) }
}

/** The last one serves a schema that names none. */
export const DRAFTS = [draft04, draft06, draft07, draft2019, draft2020].map(mended)
