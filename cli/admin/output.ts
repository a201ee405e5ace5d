import { printable } from '../terminal.ts'
import type { GatewayFlags } from './options.ts'

/** Prints `value` for a program, or `text` for a person. */
export const show = ({ json }: GatewayFlags, value: unknown, text: string) =>
  console.log(printable(json ? JSON.stringify(value, null, 2) : text))

export const amount = (count: number | null) => count?.toLocaleString('en') ?? 'no limit'
