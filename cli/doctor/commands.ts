import type { Command } from 'commander'
import { withGatewayOptions } from '../admin/options.ts'

export function addDoctorCommand(program: Command): void {
  withGatewayOptions(program.command('doctor'))
    .description('check each link from config to model, and print the fixes')
    .option('--model <name>', 'the model to try (default: one that is loaded, or the only one)')
    .option('--json', 'print JSON')
    .action(async (_, command: Command) => (await import('./run.ts')).runDoctor(command.optsWithGlobals()))
}
