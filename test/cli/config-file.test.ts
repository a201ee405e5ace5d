import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { loadConfig } from '../../cli/config-file.ts'
import { gatewayConfig } from '../../shared/config/schema.ts'

const folder = mkdtempSync(join(tmpdir(), 'hearthgate-config-'))
afterAll(() => rmSync(folder, { recursive: true }))

function load(bytes) {
  writeFileSync(join(folder, 'hearthgate.yaml'), bytes)
  return loadConfig(gatewayConfig, join(folder, 'hearthgate.yaml'))
}

test.each(['\n', '\r\n', '\r'])('lines may end in %j', (ending) => {
  const config = load(['\ufeff# Ours', 'dataDir: data', 'models:', '  secret: { cloud: false }'].join(ending))
  expect(config).toMatchObject({ dataDir: join(folder, 'data'), models: { secret: { cloud: false } } })
})

test('UTF-16 is refused by name', () => {
  expect(() => load(Buffer.from('\ufefflisten: a:1', 'utf16le'))).toThrow(/save it as UTF-8/)
})
