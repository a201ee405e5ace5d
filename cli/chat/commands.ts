import { type Command, Option } from 'commander'
import { withGatewayOptions } from '../admin/options.ts'

export function addChatCommand(program: Command): void {
  withGatewayOptions(program.command('chat'))
    .description('chat in the terminal')
    .argument('[model]', 'a model or an assistant (default: the first on offer)')
    .addOption(
      new Option('--key <key>', "an API key (default: the owner's, on the machine that ran up)").env('HEARTHGATE_KEY'),
    )
    .option('--home-only', 'never let the cloud answer')
    .action(async (model, _, command: Command) =>
      (await import('./session.ts')).runChat(model, command.optsWithGlobals()),
    )
}
