import { expect, test } from 'vitest'
import { ROOT, run } from './support/part.ts'

test('the benchmarks load', async () => {
  const { stderr } = await run({ command: [process.execPath, 'bench/run.ts', 'none-such'], cwd: ROOT })
  expect(stderr).toContain('Name any of: peers')
})
