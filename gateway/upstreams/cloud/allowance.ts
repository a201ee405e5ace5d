// How long an answer the allowances and caps leave room for, and what it costs.
import type { CloudConfig, Price } from '../../../shared/config/cloud.ts'
import { Fault } from '../../../shared/faults.ts'
import type { DepartureLog } from '../../state/departures.ts'

/** With less than this left for the answer, an allowance counts as spent. */
const SHORTEST_ANSWER = 256

export const priceOf = ({ prices }: CloudConfig, model: string) =>
  Object.hasOwn(prices, model) ? prices[model] : undefined

export const costOf = (price: Price | undefined, prompt: number, answer: number) =>
  price ? (prompt * price.input + answer * price.output) / 1e6 : 0

function tokensForMoney(
  { name, costPerMonth }: CloudConfig,
  price: Price | undefined,
  spent: number,
  prompt: number,
): number {
  if (costPerMonth === undefined) return Infinity
  if (!price) throw new Fault('cloud_unavailable', `${name} has a cap on money, and no price for this model.`)
  const left = costPerMonth - spent - costOf(price, prompt, 0)
  return left < 0 ? 0 : price.output ? Math.floor((left * 1e6) / price.output) : Infinity
}

/** Throws if that is too little to be worth asking for. */
export function longestAnswer(
  config: CloudConfig,
  model: string,
  log: DepartureLog,
  prompt: number,
  asked = Infinity,
): number {
  const { committed, personLeft, secondsToMidnight } = log.standing(config)
  const wanted = Math.min(asked, config.maxTokens)
  const byDay = Math.min(personLeft, config.tokensPerDay - committed.tokens) - prompt
  const byMonth = tokensForMoney(config, priceOf(config, model), committed.cost, prompt)
  const enough = Math.min(wanted, SHORTEST_ANSWER)
  if (byMonth < enough)
    throw new Fault(
      'quota_exceeded',
      `What is left of this month's money for ${config.name} is too little for this request.`,
      {
        problem: 'cloud_money',
        headers: { 'x-should-retry': 'false' },
      },
    )
  if (byDay < enough)
    throw new Fault('quota_exceeded', "What is left of today's cloud allowance is too little for this request.", {
      problem: 'cloud_allowance',
      retryAfter: secondsToMidnight,
    })
  return Math.min(wanted, byDay, byMonth)
}
