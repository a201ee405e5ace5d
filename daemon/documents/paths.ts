// Where the reader's own files are. scripts/build.js puts them beside every chunk, in dist/node/.
import { fileURLToPath } from 'node:url'

const isSource = import.meta.url.endsWith('.ts')
const locate = (source: string, built: string) => fileURLToPath(new URL(isSource ? source : built, import.meta.url))

export const childPath = () => locate('child.ts', 'document-reader.js')
export const watchdogPath = () => locate('watchdog.ts', 'document-watchdog.js')
/** pdf.js wants a forward slash at the end, on Windows too. */
export const characterMapsPath = () => `${locate('../../node_modules/pdfjs-dist/cmaps', 'cmaps')}/`
