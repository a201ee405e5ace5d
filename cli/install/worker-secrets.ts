import { parse } from 'yaml'
import { gatewayConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { variablesOf } from './variables.ts'

/** Cloudflare's limits on the free plan, one place being the admin key's. */
const MAX_SECRET_BYTES = 5000
const MAX_SECRETS = 63
/** These describe the home machine. A Worker takes its address from each request. */
const HOME_KEYS = new Set(['daemon', 'dataDir', 'listen', 'publicUrl'])
/** A `${NAME}`, or a long run of other text that fits one secret even at four bytes a character. */
const REFERENCE_OR_RUN = /(\$\{\w+\})|(?:(?!\$\{\w+\}).){200,1250}/gsu

/** The gateway's half of a config, and the variables that it reads. The daemon's half never leaves home. */
export function workerSecrets(text: string, source: string): Record<string, string> {
  const entries = Object.entries(parse(text, { logLevel: 'error' }) ?? {})
  const config = Object.fromEntries(entries.filter(([key]) => !HOME_KEYS.has(key)))
  const whole = JSON.stringify(config)
  const secrets = {
    ...variablesOf(gatewayConfig, whole, source),
    ...(fits(whole) ? { HEARTHGATE_CONFIG: whole } : withTextsApart(config)),
  }
  const tooLarge = Object.entries(secrets).find(([, value]) => !fits(value))
  if (tooLarge) throw new Fault('setup', `${tooLarge[0]} is larger than the 5 KB that Cloudflare allows a secret.`)
  if (Object.keys(secrets).length > MAX_SECRETS)
    throw new Fault('setup', `${source} needs more secrets than the 64 that Cloudflare allows: shorten its long texts.`)
  return secrets
}

const fits = (value: string) => Buffer.byteLength(value) <= MAX_SECRET_BYTES

/** Long texts, such as system prompts, become variables of their own. */
function withTextsApart(config: object): Record<string, string> {
  const texts: Record<string, string> = {}
  function setApart(run: string, reference?: string) {
    if (reference) return reference
    const name = `HEARTHGATE_TEXT_${Object.keys(texts).length + 1}`
    texts[name] = run
    return `\${${name}}`
  }
  const rest = JSON.stringify(config, (_, value) =>
    typeof value === 'string' ? value.replace(REFERENCE_OR_RUN, setApart) : value,
  )
  return { HEARTHGATE_CONFIG: rest, ...texts }
}
