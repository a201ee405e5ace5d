import type { Command } from 'commander'

export function addEvalCommand(_program: Command): void {}
