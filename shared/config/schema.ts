import * as z from 'zod'
import { cloud } from './cloud.ts'
import { engineKeys } from './engines.ts'
import { daemonToolKeys, gatewayToolKeys } from './tools.ts'
import { count, duration, httpUrl, isTimeZone } from './values.ts'

const LISTEN_HINT = 'write HOST:PORT, such as 127.0.0.1:8787'
const listen = z
  .string(LISTEN_HINT)
  .regex(/^(\[[0-9a-fA-F:.]+\]|[\w.-]+):\d{1,5}$/, LISTEN_HINT)
  .transform((text) => {
    const colon = text.lastIndexOf(':')
    return { hostname: text.slice(0, colon).replace(/^\[|\]$/g, ''), port: Number(text.slice(colon + 1)) }
  })
  .refine(({ port }) => port < 65_536, 'use a port below 65536')

const budgetKeys = {
  firstToken: duration.describe('From arrival to the first token, before the cloud joins in.'),
  stall: duration.describe('Silence in mid-answer, before the cloud finishes it.'),
  turn: duration.describe('Time with nothing to show, before the cloud joins in.'),
}

const model = z.strictObject({
  model: z.string().optional().describe('The home model that this name stands for. Default: the name itself.'),
  cloud: z
    .union(
      [z.string(), z.literal(false), z.record(z.string(), z.string())],
      'write the name of a cloud model, or false',
    )
    .optional()
    .describe('Its stand-in at the first provider, one for each by name, or false to keep it home.'),
  budget: z.strictObject(budgetKeys).partial().optional(),
})

const daemon = z
  .strictObject({
    gateway: z
      .url({
        protocol: /^(http|ws)s?$/,
        error: "write the gateway's address, such as https://home.example.workers.dev",
      })
      .optional(),
    token: z.string().optional().describe('Enrols this machine, once.'),
    allowPlaintext: z.boolean().default(false).describe('Allow an unencrypted tunnel to another machine.'),
    ...engineKeys,
    ...daemonToolKeys,
  })
  .superRefine(({ libraries, mcpServers }, context) => {
    for (const name of Object.keys(libraries).filter((name) => Object.hasOwn(mcpServers, name)))
      context.addIssue({
        code: 'custom',
        path: ['libraries', name],
        message: 'a tool server has this name; choose another',
      })
  })

const commonKeys = { dataDir: z.string().min(1).default('~/.hearthgate') }

export const gatewayConfig = z.strictObject({
  ...commonKeys,
  listen: listen.prefault('127.0.0.1:8787'),
  publicUrl: httpUrl.optional().describe('The address that people use, for links.'),
  cloud,
  currency: z
    .string()
    .regex(/^[A-Z]{3}$/, 'write a code such as USD, EUR or JPY')
    .default('USD')
    .describe('Of all prices.'),
  alerts: z
    .strictObject({
      webhook: httpUrl.optional().describe('Each warning is posted here once, as JSON.'),
      offlineFor: duration.prefault('1h').describe('How long a host may be offline without a warning.'),
    })
    .prefault({}),
  budget: z
    .strictObject({
      firstToken: budgetKeys.firstToken.prefault('10s'),
      stall: budgetKeys.stall.prefault('30s'),
      turn: budgetKeys.turn.prefault('60s'),
    })
    .prefault({}),
  models: z.record(z.string(), model).default({}).describe('Aliases, and settings for single models.'),
  defaultModel: z.string().min(1).optional().describe('The model or assistant that a new web chat opens on.'),
  titles: z.boolean().default(true).describe("Have the model at home name the web app's chats."),
  calibrateAfter: z
    .union([z.literal(false), duration], 'write a duration such as 5m, or false')
    .prefault('5m')
    .describe(
      'How long a host must be idle before a model is asked our own questions to choose its aids. False for never.',
    ),
  storage: z
    .strictObject({
      limitMb: count
        .optional()
        .describe("The database's size, of which chats may fill 95%. Default: the disk, or Cloudflare's free 1,000."),
      perPersonMb: count
        .optional()
        .describe("One person's conversations, photos and documents. Default: 5,000, or 250 on Cloudflare."),
    })
    .prefault({}),
  timeZone: z
    .string()
    .refine(isTimeZone, 'write a time zone such as Europe/Oslo')
    .optional()
    .describe(
      "Where days and months end, and the date that assistants are told. Default: the machine's, or UTC on Cloudflare.",
    ),
  keepRecords: duration.prefault('30d').describe('How long the request log and the charts go back.'),
  ...gatewayToolKeys,
})

export const daemonConfig = z.strictObject({ ...commonKeys, daemon: daemon.prefault({}) })

export const wholeConfig = gatewayConfig.extend(daemonConfig.shape)

export type GatewayConfig = z.output<typeof gatewayConfig>
export type DaemonConfig = z.output<typeof daemonConfig>
export type Budget = GatewayConfig['budget']
