import { Command } from 'commander'
import { version } from '../package.json'
import { Fault } from '../shared/faults.ts'
import { addAdminCommands } from './admin/commands.ts'
import { addChatCommand } from './chat/commands.ts'
import { addDoctorCommand } from './doctor/commands.ts'
import { addEvalCommand } from './eval/commands.ts'
import { addInstallCommands } from './install/commands.ts'
import { addServeCommands } from './serve/commands.ts'
import { printable } from './terminal.ts'

const program = new Command('hearthgate')
  .description('Share one home GPU with a family or a team, from anywhere.')
  .version(version)
  .option('--config <file>', 'config file (default: hearthgate.yaml here, then in ~/.hearthgate)')
  .configureHelp({ showGlobalOptions: true })

// These modules only describe their commands. Each action imports its code when it runs.
for (const add of [
  addServeCommands,
  addAdminCommands,
  addChatCommand,
  addDoctorCommand,
  addEvalCommand,
  addInstallCommands,
])
  add(program)

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof Fault)) throw error
  console.error(`hearthgate: ${printable(error.message)}`)
  process.exit(1)
}
