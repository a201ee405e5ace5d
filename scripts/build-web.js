import { mkdirSync } from 'node:fs'

export async function buildWeb(outdir) {
  mkdirSync(outdir, { recursive: true })
}
