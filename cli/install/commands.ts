import { Argument, type Command } from 'commander'
import { withGatewayOptions } from '../admin/options.ts'

export function addInstallCommands(program: Command): void {
  program
    .command('deploy')
    .description('put the gateway on Cloudflare Workers, or update it there')
    .option('--name <name>', "the Worker's name", 'hearthgate')
    .option('--domain <host>', 'also serve it on a domain of your Cloudflare account')
    .option('--dry-run', 'check everything offline and upload nothing')
    .action(async (_, command: Command) => (await import('./deploy.ts')).deploy(command.optsWithGlobals()))

  const service = program.command('service').description('keep hearthgate running, with launchd or systemd')
  const actions = {
    install: 'start it now, and whenever this machine starts',
    uninstall: 'stop it and remove the service; data stays',
    print: "show the service's file",
  }
  for (const [action, description] of Object.entries(actions))
    service
      .command(action)
      .description(description)
      .addArgument(
        new Argument('[role]', 'default: daemon on a machine that has joined a gateway, otherwise up').choices([
          'up',
          'gateway',
          'daemon',
        ]),
      )
      .action(async (role, _, command: Command) =>
        (await import('./service.ts'))[action as keyof typeof actions](role, command.optsWithGlobals()),
      )

  withGatewayOptions(program.command('backup'))
    .description("save all of the gateway's data to a file")
    .argument('[file]', 'default: hearthgate-TIME.jsonl.gz')
    .action(async (file, _, command: Command) => (await import('./backup.ts')).backup(file, command.optsWithGlobals()))
  withGatewayOptions(program.command('restore'))
    .description("replace all of the gateway's data with a backup's")
    .argument('<file>')
    .option('--skip <table>', 'leave a table empty; may be repeated', (table, all: string[] = []) => [...all, table])
    .option('--yes', "don't ask first")
    .action(async (file, _, command: Command) =>
      (await import('./restore.ts')).restore(file, command.optsWithGlobals()),
    )
}
