import type { Command } from 'commander'
import { withGatewayOptions } from './options.ts'

const people = () => import('./people.ts')
const hosts = () => import('./hosts.ts')

const CLOUD_NOTICE = 'for chat apps: end an answer with a line that says so if its prompt left the house'

function define(parent: Command, usage: string, description: string, isDefault = false): Command {
  return withGatewayOptions(parent.command(usage, { isDefault }))
    .description(description)
    .option('--json', 'print JSON')
}

const withLimits = (command: Command) =>
  command
    .option('--requests-per-minute <n>', '(at first 60)')
    .option('--concurrent <n>', 'requests at once (at first 8)')
    .option('--tokens-per-day <n|none>', '(at first none)')
    .option('--cloud <yes|no>', 'may the cloud answer (at first yes)')
    .option('--cloud-tokens-per-day <n>', '(at first 200000)')
    .option('--providers <a,b|all>', 'those that may answer (at first all)')
    .option('--models <a,b|all>', '(at first all)')
    .option('--tools <a,b|none>', 'tool servers (at first none)')
    .option('--budget <duration|default>', 'the wait for a first token, before the cloud joins in')
    .option('--owner <yes|no>', 'may use the dashboard (at first no)')

export function addAdminCommands(program: Command): void {
  withLimits(define(program, 'invite [name]', 'print a one-time sign-in link; without a name, for the owner'))
    .option('--expires <duration>', 'how long the link lasts', '7d')
    .action(async (name, _, command) => (await people()).invite(name, command.optsWithGlobals()))

  const users = program.command('users').description('list, add, change and remove people and their keys')
  define(users, 'list', 'show everybody, with limits and use', true).action(async (_, command) =>
    (await people()).listUsers(command.optsWithGlobals()),
  )
  const onUser = {
    addUser: withLimits(define(users, 'add <name>', 'add a person, and print an API key')),
    setUser: withLimits(define(users, 'set <name>', "change a person's limits")).option('--rename <name>'),
    removeUser: define(users, 'remove <name>', 'remove a person and their conversations').option(
      '--yes',
      "don't ask first",
    ),
    uninvite: define(users, 'uninvite <name>', "cancel a person's open sign-in link"),
    listKeys: define(users, 'keys <name>', "show a person's keys and devices"),
    addKey: define(users, 'add-key <name>', 'print a new API key for a person')
      .option('--name <label>', 'what it is for', 'API key')
      .option('--trusted', 'it may name the end user by header, as Open WebUI does')
      .option('--cloud-notice <yes|no>', `${CLOUD_NOTICE} (default: yes for a trusted key)`),
    setKey: define(users, 'set-key <id>', 'change a key').requiredOption('--cloud-notice <yes|no>', CLOUD_NOTICE),
    revoke: define(users, 'revoke <id>', 'revoke a key, or sign a device out'),
  }
  for (const [action, each] of Object.entries(onUser))
    each.action(async (name, _, command) =>
      (await people())[action as keyof typeof onUser](name, command.optsWithGlobals()),
    )

  const machines = program.command('hosts').description('list, add and remove machines with a GPU')
  define(machines, 'list', 'show each machine and its models', true).action(async (_, command) =>
    (await hosts()).listHosts(command.optsWithGlobals()),
  )
  define(machines, 'add <name>', 'print the command that enrols a machine').action(async (name, _, command) =>
    (await hosts()).addHost(name, command.optsWithGlobals()),
  )
  define(machines, 'remove <name>', 'disconnect a machine for good').action(async (name, _, command) =>
    (await hosts()).removeHost(name, command.optsWithGlobals()),
  )

  define(program, 'status', 'show the gateway, its hosts and its cloud use').action(async (_, command) =>
    (await hosts()).status(command.optsWithGlobals()),
  )
}
