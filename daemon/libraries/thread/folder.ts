import { constants, type FSWatcher, watch } from 'node:fs'
import { lstat, open, readdir, realpath, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { sizeLabel } from '../../../shared/bytes.ts'
import { DOCUMENT_ENDINGS, endingOf, MAX_FILE_BYTES } from '../../../shared/documents.ts'
import { Fault } from '../../../shared/faults.ts'

const MAX_FILES = 200_000
/** Office marks an open file with a second one that starts with `~$`. */
const HIDDEN = /^(\.|~\$)/

export interface Listed {
  /** From the library's folder, with forward slashes. */
  path: string
  /** It changes whenever the file does. */
  stamp: string
  /** Why it is not to be read. */
  note?: string
}

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? (error as Error).message

/** A library's files on disk. It follows no link. */
export class Folder {
  readonly #root: string
  readonly #onChange: () => void
  #watchers: FSWatcher[] = []

  constructor(root: string, onChange: () => void) {
    this.#root = root
    this.#onChange = onChange
  }

  /** Also watches each folder that it finds. It throws if the library's own folder can't be read. */
  async list(): Promise<Listed[]> {
    const listed: Listed[] = []
    const earlier = this.#watchers
    this.#watchers = []
    try {
      await this.#walk('', listed)
    } finally {
      for (const watcher of earlier) watcher.close()
    }
    // Names that are not UTF-8 may all come out the same.
    return [...new Map(listed.map((each) => [each.path, each])).values()]
  }

  /** It differs for the empty folder that is left where a disk was mounted. */
  async identity(): Promise<string> {
    const { dev, ino } = await stat(this.#root)
    return `${dev} ${ino}`
  }

  async read(path: string): Promise<Uint8Array> {
    const file = join(await realpath(this.#root), path)
    // Since the listing, the file or a folder above it may have become a link, or the file a pipe.
    if ((await realpath(file)) !== file) throw new Fault('unreadable_document', 'It is behind a link.')
    const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    try {
      if ((await handle.stat()).size > MAX_FILE_BYTES)
        throw new Fault('too_large', `It is larger than ${sizeLabel(MAX_FILE_BYTES)}.`)
      return await handle.readFile()
    } finally {
      await handle.close()
    }
  }

  async #walk(folder: string, listed: Listed[]): Promise<void> {
    const at = join(this.#root, folder)
    this.#watch(at)
    const skip = (path: string, note: string) => void listed.push({ path, stamp: note, note })
    for (const entry of await readdir(at, { withFileTypes: true })) {
      const path = folder + entry.name
      if (HIDDEN.test(entry.name)) continue
      if (listed.length >= MAX_FILES) throw new Fault('too_large', `it has over ${MAX_FILES} files`)
      try {
        if (entry.isDirectory()) await this.#walk(`${path}/`, listed)
        else if (!entry.isFile()) skip(path, 'It is a link or a device, and those are not followed.')
        else if (!DOCUMENT_ENDINGS.includes(endingOf(path))) skip(path, OTHER_KIND)
        else {
          const { size, mtimeMs, ctimeMs } = await lstat(join(at, entry.name))
          listed.push({ path, stamp: `${size} ${mtimeMs} ${ctimeMs}` })
        }
      } catch (error) {
        if (error instanceof Fault) throw error
        skip(
          path,
          path.includes('\ufffd') ? 'Its name is not UTF-8. Rename it.' : `It can't be opened (${codeOf(error)}).`,
        )
      }
    }
  }

  /** Where the system can't watch, the timed listing finds the change. */
  #watch(folder: string): void {
    try {
      const watcher = watch(folder, (_, name) => HIDDEN.test(name ?? '') || this.#onChange())
      this.#watchers.push(watcher.on('error', () => watcher.close()))
    } catch {}
  }
}

export const OTHER_KIND = 'Files of its kind are not read.'
