import { expect, test } from 'vitest'
import { parseConfig } from '../../shared/config/parse.ts'
import { daemonConfig, gatewayConfig } from '../../shared/config/schema.ts'

const variable = (name) => `\${${name}}`
const gateway = (text, env = {}) => parseConfig(gatewayConfig, text, 'home.yaml', env)
const CLOUD = `cloud:\n  baseUrl: https://cloud.example/v1\n  apiKey: ${variable('KEY')}\n  model: big\n`

test('no file is needed, and the cloud is off whatever the environment holds', () => {
  const config = gateway('', { OPENAI_API_KEY: 'ambient' })
  expect(config.cloud).toEqual([])
  expect(config.listen).toEqual({ hostname: '127.0.0.1', port: 8787 })
  expect(config.budget).toEqual({ firstToken: 10_000, stall: 30_000, turn: 60_000 })
})

test('a variable is read as text, never as YAML', () => {
  expect(gateway(CLOUD, { KEY: 'a: b\n#c' }).cloud[0].apiKey).toBe('a: b\n#c')
})

test.each(['बादल', 'เมฆฟ้า', 'Cafe\u0301'])("a provider's name may have combining marks: %s", (name) => {
  expect(gateway(`${CLOUD}  name: ${name}`, { KEY: 'k' }).cloud[0].name).toBe(name)
})

test("each half reads its own keys, so the daemon needs none of the gateway's secrets", () => {
  expect(parseConfig(daemonConfig, `${CLOUD}daemon: { token: t }`, 'home.yaml', {}).daemon.token).toBe('t')
})

test.each([
  ['CRLF and a BOM', `\ufeff${CLOUD.replaceAll('\n', '\r\n')}`],
  ['blank lines and an emptied block', `\n\n${CLOUD}\nbudget:\n#  stall: 1s\n`],
])('%s make no difference', (_, text) => {
  expect(gateway(text, { KEY: 'k' })).toEqual(gateway(CLOUD, { KEY: 'k' }))
})

test.each([
  [CLOUD, 'cloud.apiKey: set the environment variable KEY'],
  ['budget: { firstToken: 10 }', 'budget.firstToken: write a number with a unit'],
  ['budget: { first_token: 10s }', 'budget.first_token: unknown key; write firstToken'],
  ['Listen: 0.0.0.0:80', 'Listen: unknown key; write listen'],
  ['listen: 8787', 'listen: write HOST:PORT'],
  ['cloud: { baseUrl: "https://cloud.example", apiKey: k }', 'cloud.model: add this key'],
  ['cloud: { base: x }', 'cloud.base: unknown key; use one of name, baseUrl, apiKey, model'],
  ['cloud: { name: a/b, baseUrl: "https://c.example", apiKey: k, model: m }', 'cloud.name: write up to 60 letters'],
  ['- a list', 'write it as "key: value" lines'],
  ['listen: a:1\nlisten: b:2', 'not valid YAML: Map keys must be unique at line 2'],
  ['budget: *nowhere', 'not valid YAML'],
])('a mistake names the file, the key and the fix: %j', (text, message) => {
  expect(() => gateway(text)).toThrow(`home.yaml: ${message}`)
})

test('a syntax error does not quote the line, which may hold a key', () => {
  expect(() => gateway('cloud:\n  apiKey: "sk-secret\n  model: x')).toThrow(
    /^(?!.*sk-secret)home.yaml: not valid YAML/s,
  )
})
