import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { devDependencies } from '../../package.json'
import { Fault } from '../../shared/faults.ts'
import { packagePath } from '../package-root.ts'

/** A clone has wrangler. An installed package leaves its weight out, and npx fetches it for those who deploy. */
const OWN_WRANGLER = packagePath('node_modules/wrangler/bin/wrangler.js')
const NPX_PACKAGE = `wrangler@${devDependencies.wrangler.replace(/^\^/, '')}`

export const hasWrangler = () => existsSync(OWN_WRANGLER)

/** Runs `wrangler deploy`, which signs the owner in if need be. Returns the addresses that it deployed to. */
export function wranglerDeploy(flags: string[], secrets: Record<string, string>): string[] {
  // Wrangler writes beside its config, and the installed package may be read-only.
  const folder = mkdtempSync(join(tmpdir(), 'hearthgate-deploy-'))
  const report = join(folder, 'report.jsonl')
  // Ctrl-C ends wrangler; this process stays to remove the secrets.
  const outlive = () => {}
  process.on('SIGINT', outlive).on('SIGHUP', outlive).on('SIGTERM', outlive)
  try {
    for (const path of ['wrangler.toml', 'dist/worker.js', 'dist/web'])
      cpSync(packagePath(path), join(folder, path), { recursive: true })
    // In a file, since other users can read a command line.
    writeFileSync(join(folder, 'secrets.json'), JSON.stringify(secrets), { mode: 0o600 })
    writeFileSync(report, '')
    run(['deploy', '--config=wrangler.toml', '--secrets-file=secrets.json', ...flags], folder, report)
    const entries = readFileSync(report, 'utf8').split('\n').filter(Boolean)
    return entries.map((line) => JSON.parse(line)).find(({ type }) => type === 'deploy')?.targets ?? []
  } finally {
    rmSync(folder, { recursive: true, force: true })
    process.off('SIGINT', outlive).off('SIGHUP', outlive).off('SIGTERM', outlive)
  }
}

function run(args: string[], cwd: string, report: string): void {
  // The banner asks the npm registry for updates.
  const env = { ...process.env, WRANGLER_OUTPUT_FILE_PATH: report, WRANGLER_HIDE_BANNER: 'true' }
  const options = { cwd, env, stdio: 'inherit' } as const
  const { status, error } = hasWrangler()
    ? spawnSync(process.execPath, [OWN_WRANGLER, ...args], options)
    : spawnSync('npx', ['--yes', NPX_PACKAGE, ...args], { ...options, shell: process.platform === 'win32' })
  if (error) throw new Fault('setup', `can't run wrangler: ${error.message}. Is npm installed?`)
  if (status !== 0) throw new Fault('setup', 'wrangler did not finish; it gives the reason above. Then deploy again.')
}
