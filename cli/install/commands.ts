import type { Command } from 'commander'

export function addInstallCommands(_program: Command): void {}
