import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { Fault } from '../../shared/faults.ts'

export const CACHE = join(homedir(), '.cache', 'hearthgate')

export const isOnPath = (program: string) => !spawnSync(program, ['--version'], { timeout: 10_000 }).error

/** Each package gets a prefix of its own, since their libraries clash. */
export const condaPath = (name: string, program: string) => join(CACHE, name, 'bin', program)

/** `specs` default to the package's name. micromamba picks the build for this machine's GPU, if it has one. */
export async function condaInstall(name: string, program: string, specs = [name]): Promise<string> {
  const path = condaPath(name, program)
  if (existsSync(path)) return path
  const args = ['create', '-y', '-p', join(CACHE, name), '--override-channels', '-c', 'conda-forge', ...specs]
  const [status] = await once(spawn('micromamba', args, { stdio: ['ignore', 2, 2] }), 'exit')
  if (status !== 0) throw new Fault('setup', `micromamba could not install ${name}.`)
  return path
}
