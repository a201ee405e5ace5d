import { spawnSync } from 'node:child_process'
import { Fault } from '../../shared/faults.ts'

export const succeeds = (program: string, ...args: string[]) => spawnSync(program, args).status === 0

export function mustRun(program: string, ...args: string[]): void {
  const { status, stderr, error } = spawnSync(program, args, { encoding: 'utf8' })
  if (status === 0) return
  throw new Fault('setup', `"${program} ${args.join(' ')}" failed: ${error?.message ?? stderr.trim().split('\n')[0]}`)
}
