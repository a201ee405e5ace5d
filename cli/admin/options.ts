import { type Command, Option } from 'commander'

export interface GatewayFlags {
  config?: string
  url?: string
  json?: boolean
}

export const withGatewayOptions = (command: Command) =>
  command.addOption(
    new Option('--url <url>', 'the gateway (default: the last one started or deployed here)').env('HEARTHGATE_URL'),
  )
