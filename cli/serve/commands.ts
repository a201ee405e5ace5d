import type { Command } from 'commander'

export function addServeCommands(program: Command): void {
  program
    .command('up')
    .description('run the gateway and the daemon in one process')
    .option('--listen <host:port>', 'overrides listen')
    .action(async (_, command: Command) => (await import('./up.ts')).runUp(command.optsWithGlobals()))
  program
    .command('gateway')
    .description('run the gateway alone')
    .option('--listen <host:port>', 'overrides listen')
    .action(async (_, command: Command) => (await import('./gateway.ts')).runGateway(command.optsWithGlobals()))
  program
    .command('daemon')
    .description("run the daemon alone, on the GPU's machine")
    .option('--gateway <url>', 'overrides daemon.gateway')
    .option('--token <token>', 'overrides daemon.token; it is needed only once')
    .action(async (_, command: Command) => (await import('./daemon.ts')).runDaemon(command.optsWithGlobals()))
}
