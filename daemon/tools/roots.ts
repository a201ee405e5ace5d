import { lstat, realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expandHome } from '../environment.ts'

const PATH_KEY =
  /(path|file|file_?name|dir|directory|directories|folder|source|src|destination|dest|target|cwd|uri)s?$/i

/** The folders that a server may use. MCP only tells a server its roots, so the daemon checks paths too. */
export class Roots {
  readonly folders: string[]
  readonly #base: string

  /** `base` is where the server's relative paths start. */
  constructor(folders: string[], base: string) {
    this.folders = folders.map(expandHome)
    this.#base = base
  }

  async hold(path: string): Promise<boolean> {
    try {
      const written = /^file:/i.test(path) ? fileURLToPath(path) : expandHome(path)
      const whole = isAbsolute(written) ? written : this.#base + sep + written
      const roots = await Promise.all(this.folders.map(followLinks))
      // A server may drop `..` before or after following links, and both must end inside.
      const ends = await Promise.all([whole, resolve(whole)].map(followLinks))
      return ends.every((end) => roots.some((root) => isWithin(root, end)))
    } catch {
      return false
    }
  }

  /** The first path among a call's arguments that leads outside. */
  async findStray(args: unknown): Promise<string | undefined> {
    for (const path of pathsIn(args)) if (!(await this.hold(path))) return path
    return undefined
  }
}

function* pathsIn(value: unknown, key = ''): Generator<string> {
  if (typeof value === 'string' && PATH_KEY.test(key)) yield value
  else if (Array.isArray(value)) for (const item of value) yield* pathsIn(item, key)
  else if (typeof value === 'object' && value !== null)
    for (const [name, member] of Object.entries(value)) yield* pathsIn(member, name)
}

/** Like realpath, for a path whose end need not exist yet. A link to nowhere throws. */
async function followLinks(path: string): Promise<string> {
  const exists = await lstat(path).then(Boolean, () => false)
  return exists || dirname(path) === path ? realpath(path) : join(await followLinks(dirname(path)), basename(path))
}

function isWithin(root: string, path: string): boolean {
  const way = relative(root, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}
