import { homedir } from 'node:os'

export const expandHome = (path: string) => path.replace(/^~(?=$|[\\/])/, homedir)

/** Those of the named variables that are set. */
export const fromEnvironment = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])))
