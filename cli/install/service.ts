import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { parseEnv } from 'node:util'
import { fromEnvironment } from '../../daemon/environment.ts'
import { Identity } from '../../daemon/identity.ts'
import { daemonConfig, gatewayConfig, wholeConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { findConfigFile, loadConfig, readTextFile } from '../config-file.ts'
import { packagePath } from '../package-root.ts'
import { launchd } from './launchd.ts'
import type { Role, ServiceManager, ServiceSpec } from './service-spec.ts'
import { systemd } from './systemd.ts'
import { variablesOf } from './variables.ts'

interface Flags {
  config?: string
}

const SCHEMAS = { up: wholeConfig, gateway: gatewayConfig, daemon: daemonConfig }
/** A service gets none of the shell's variables. Tool servers need PATH to find npx or uvx. */
const INHERITED = ['PATH', 'NODE_EXTRA_CA_CERTS', 'OLLAMA_HOST']

export async function print(role: Role | undefined, { config }: Flags): Promise<void> {
  process.stdout.write(serviceManager().render(specOf(role ?? (await usualRole(config)), config)))
}

export async function install(given: Role | undefined, { config }: Flags): Promise<void> {
  const manager = serviceManager()
  const role = given ?? (await usualRole(config))
  const spec = specOf(role, config)
  if (role === 'daemon' && !(await hasGateway(config)))
    throw new Fault(
      'setup',
      'this machine has joined no gateway: run "hearthgate daemon --gateway URL --token TOKEN" once.',
    )

  const secrets = envFileText(secretsOf(role, config))
  mkdirSync(dirname(secretsFile(role)), { recursive: true, mode: 0o700 })
  rmSync(secretsFile(role), { force: true })
  writeFileSync(secretsFile(role), secrets, { mode: 0o600 })
  mkdirSync(dirname(manager.file(role)), { recursive: true })
  writeFileSync(manager.file(role), manager.render(spec))
  const advice = await manager.start(role)
  console.log(`"hearthgate ${role}" now runs as a service: ${manager.file(role)}\n${advice}`)
}

/** Reads no config, so that a broken one can't keep a service installed. */
export function uninstall(given: Role | undefined): void {
  const manager = serviceManager()
  const roles = (given ? [given] : (Object.keys(SCHEMAS) as Role[])).filter((role) => existsSync(manager.file(role)))
  if (!roles.length) console.log('No such service is installed.')
  for (const role of roles) {
    manager.stop(role)
    for (const file of [manager.file(role), secretsFile(role)]) rmSync(file, { force: true })
    console.log(`Removed the service for "hearthgate ${role}". Its data stays.`)
  }
}

function serviceManager(): ServiceManager {
  if (process.env.SUDO_USER && process.getuid?.() === 0)
    throw new Fault('setup', 'run this without sudo: the service belongs to your own user.')
  if (process.platform === 'darwin') return launchd
  if (process.platform === 'linux') return systemd
  throw new Fault('setup', `services need launchd or systemd. For Windows, see ${packagePath('docs/operations.md')}`)
}

async function hasGateway(config?: string): Promise<boolean> {
  const { dataDir, daemon } = loadConfig(daemonConfig, config)
  return Boolean(daemon.gateway ?? (await Identity.gatewayOf(dataDir)))
}

const usualRole = async (config?: string): Promise<Role> => ((await hasGateway(config)) ? 'daemon' : 'up')

const secretsFile = (role: Role) => join(homedir(), '.hearthgate', `service-${role}.env`)

function specOf(role: Role, config?: string): ServiceSpec {
  loadConfig(SCHEMAS[role], config)
  const found = findConfigFile(config)
  const file = found && resolve(found)
  const bin = packagePath('bin/hearthgate.js')
  if (/[\\/]_npx[\\/]/.test(bin)) throw new Fault('setup', "npx's copy is temporary: install hearthgate first.")
  // Homebrew deletes the versioned folder at each upgrade, and keeps opt/ pointing at the new one.
  const node = process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, '/opt/$1/')
  const spec = {
    role,
    command: [node, `--env-file=${secretsFile(role)}`, bin, role, ...(file ? ['--config', file] : [])],
    folder: dirname(file ?? secretsFile(role)),
    env: fromEnvironment(INHERITED),
  }
  if (/\p{Cc}/u.test([...spec.command, ...Object.values(spec.env)].join('')))
    throw new Fault('setup', "a service's paths can't hold line breaks or other control characters.")
  return spec
}

function secretsOf(role: Role, config?: string): Record<string, string> {
  const file = findConfigFile(config)
  return {
    ...fromEnvironment(role === 'daemon' ? [] : ['HEARTHGATE_ADMIN_KEY']),
    ...(file && variablesOf(SCHEMAS[role], readTextFile(file), file)),
  }
}

/** Node's env files have three kinds of quotes and no escapes, so each value is tried with Node's own parser. */
function envFileText(variables: Record<string, string>): string {
  const lines = Object.entries(variables).map(([name, value]) => {
    const quotes = [...'\'`"'].filter((quote) => !value.includes(quote))
    const line = quotes
      .map((quote) => `${name}=${quote}${value}${quote}\n`)
      .find((text) => parseEnv(text)[name] === value)
    if (!line) throw new Fault('setup', `${name} can't be kept in an env file: write its value into the config.`)
    return line
  })
  return lines.join('')
}
