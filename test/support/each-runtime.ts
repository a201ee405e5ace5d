import { afterAll, beforeAll, beforeEach, describe } from 'vitest'
import { type Home, type HomeOptions, RUNTIMES, startHome } from './home.ts'

/** One home for all the tests of a suite. The engines forget their scripts between tests. */
export function useHome(options: HomeOptions | (() => HomeOptions | Promise<HomeOptions>) = {}): () => Home {
  let home: Home
  beforeAll(async () => {
    home = await startHome(typeof options === 'function' ? await options() : options)
  })
  beforeEach(() => {
    for (const engine of [home.engine, home.cloud]) engine?.reset()
  })
  afterAll(() => home?.stop())
  return () => home
}

export const onEachRuntime = (options: HomeOptions, define: (home: () => Home) => void) =>
  describe.each(RUNTIMES)('on %s', (runtime) => define(useHome({ ...options, runtime })))
