import { readFileSync } from 'node:fs'
import { IntlMessageFormat } from 'intl-messageformat'
import { expect, test } from 'vitest'
import { LANGUAGES } from '../../shared/language.ts'
import { english, sayTo } from '../../shared/messages/index.ts'
import { receiptLine } from '../../shared/receipt.ts'
import { ROOT } from '../support/part.ts'

const messagesOf = (language) =>
  Object.assign(
    ...['', 'dashboard/'].map((folder) =>
      JSON.parse(readFileSync(`${ROOT}shared/messages/${folder}${language}.json`, 'utf8')),
    ),
  )

const namesIn = (parts) =>
  parts.flatMap(({ type, value, options = {} }) => [
    ...(type && value ? [value] : []),
    ...Object.values(options).flatMap((option) => namesIn(option.value)),
  ])

function argumentsOf(language) {
  const parsed = (text) => new IntlMessageFormat(text, language, undefined, { ignoreTag: true }).getAst()
  return Object.entries(messagesOf(language)).map(([key, text]) => [key, [...new Set(namesIn(parsed(text)))].sort()])
}

test.each(Object.keys(LANGUAGES).slice(1))(
  '%s has every message, with the same values, and is translated',
  (language) => {
    expect(Object.fromEntries(argumentsOf(language))).toEqual(Object.fromEntries(argumentsOf('en')))
    const [own, source] = [messagesOf(language), messagesOf('en')]
    const isSentence = (key) => source[key].replace(/\{.*?\}/g, '').match(/[a-z]+/gi)?.length > 2
    expect(Object.keys(own).filter((key) => !own[key] || (isSentence(key) && own[key] === source[key]))).toEqual([])
  },
)

test('counts agree with their nouns', () => {
  expect([1, 2].map((count) => english('problem.too_fast', { count }))).toEqual([
    'You may send 1 message a minute.',
    'You may send 2 messages a minute.',
  ])
})

test("a receipt is in its person's language", () => {
  const say = sayTo({ language: 'ja' })
  const line = receiptLine(say, { writes: [{ tool: 'write_file', target: 'a.txt', outcome: 'denied' }] })
  for (const part of [say('receipt.nothing'), say('outcome.denied'), '`write_file a.txt`']) expect(line).toContain(part)
  expect(line).not.toMatch(/Nothing|allowed/)
})
