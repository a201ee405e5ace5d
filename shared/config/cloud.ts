import * as z from 'zod'
import { count, httpUrl } from './values.ts'

const amount = z.number().nonnegative('write a number from 0 up')
const price = z.strictObject({ input: amount, output: amount })

export const providerName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} .:_-]{0,59}$/u, 'write up to 60 letters, digits, spaces and . : _ -')

export const provider = z
  .strictObject({
    name: providerName.optional().describe("What people are told. Default: its address's host."),
    baseUrl: httpUrl.describe('Any OpenAI-compatible provider.'),
    apiKey: z.string().min(1),
    model: z.string().min(1).describe('The stand-in for home models.'),
    offer: z.array(z.string().min(1)).default([]).describe('Its models that people may pick, as cloud/NAME/MODEL.'),
    tokensPerDay: count.default(1_000_000).describe('One cap for everybody together.'),
    requestsPerMinute: count.optional(),
    maxTokens: count.default(8192).describe('The longest answer to pay for.'),
    prices: z.record(z.string(), price).default({}).describe('By model, for a million tokens.'),
    costPerMonth: amount.optional().describe('A cap on money. It needs prices.'),
    params: z.record(z.string(), z.unknown()).default({}).describe('Fields added to each request.'),
  })
  .superRefine(({ model, offer, prices, costPerMonth }, context) => {
    const unpriced = costPerMonth !== undefined && [model, ...offer].find((each) => !Object.hasOwn(prices, each))
    if (unpriced)
      context.addIssue({ code: 'custom', path: ['prices'], message: `costPerMonth needs a price for ${unpriced}` })
  })
  .transform((own) => ({ ...own, name: nameOfProvider(own) }))

export const nameOfProvider = ({ name, baseUrl }: { name?: string; baseUrl: string }) => name ?? new URL(baseUrl).host

const providers = z.array(provider).superRefine((all, context) => {
  const index = all.findIndex(({ name }, at) => all.findIndex((other) => other.name === name) < at)
  if (index > 0) context.addIssue({ code: 'custom', path: [index, 'name'], message: 'give each provider its own name' })
})

export const cloud = z
  .union([providers, provider.transform((one) => [one])], "write a provider's keys, or a list of providers")
  .default([])
  .describe('One provider, or a list in the order in which they are tried.')

export type CloudConfig = z.output<typeof provider>
export type Price = z.output<typeof price>
