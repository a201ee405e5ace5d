import { lstat, opendir } from 'node:fs/promises'
import { join } from 'node:path'

const MAX_ENTRIES = 20_000

/** Text that differs whenever a file under `folder` was made, changed or removed. Undefined if that can't be told. */
export async function folderState(folder: string): Promise<string | undefined> {
  const files: string[] = []
  let entries = 0
  try {
    for await (const entry of await opendir(folder, { recursive: true })) {
      if (++entries > MAX_ENTRIES) return undefined
      if (!entry.isFile()) continue
      const path = join(entry.parentPath, entry.name)
      const { size, mtimeMs } = await lstat(path)
      files.push(`${path}\0${size}\0${mtimeMs}`)
    }
  } catch (error) {
    // The call may be the one that makes the folder.
    if (entries || (error as NodeJS.ErrnoException).code !== 'ENOENT') return undefined
  }
  return files.sort().join('\n')
}
