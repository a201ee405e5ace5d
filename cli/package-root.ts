import { fileURLToPath } from 'node:url'

/** A path inside the installed package. The bundle runs from dist/node/. */
export const packagePath = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url))
