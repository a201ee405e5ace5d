import { useState } from 'preact/hooks'
import { standInAt } from '../../../shared/model-names.ts'
import { t } from '../../language.ts'
import type { EntryKind } from './entries.tsx'
import { Field, listOf, numberIn, textIn } from './fields.tsx'
import type { ModelSettings } from './kinds.tsx'

export interface ProviderValue {
  baseUrl: string
  model: string
  offer?: string[]
  tokensPerDay?: number
  requestsPerMinute?: number
  maxTokens?: number
  costPerMonth?: number
  prices?: Record<string, { input: number; output: number }>
}

const SIDES = ['input', 'output'] as const
const CAPS = { tokensPerDay: '1000000', requestsPerMinute: undefined, maxTokens: '8192', costPerMonth: undefined }

export const PROVIDERS: EntryKind<ProviderValue> = {
  section: 'cloud',
  summary: ({ baseUrl, model }) => `${model} · ${new URL(baseUrl).host}`,
  Inputs({ value, entry, status: { currency = '' }, settings }) {
    const [address, setAddress] = useState(value?.baseUrl)
    const [model, setModel] = useState(value?.model ?? '')
    const [offer, setOffer] = useState(value?.offer?.join(', ') ?? '')
    const isFirst = settings.of('cloud')[0]?.name === entry?.name
    const standIns = settings
      .of('models')
      .flatMap((each) => standInAt((each.value as ModelSettings).cloud, entry?.name ?? '', isFirst) ?? [])
    const models = [...new Set([...listOf(model), ...listOf(offer), ...Object.keys(value?.prices ?? {}), ...standIns])]
    const isMoved = value && address !== value.baseUrl
    return (
      <>
        <Field
          label={t('provider.baseUrl')}
          name="baseUrl"
          type="url"
          required
          value={value?.baseUrl}
          placeholder="https://api.openai.com/v1"
          onInput={setAddress}
        />
        <Field
          label={t('provider.apiKey')}
          name="apiKey"
          type="password"
          required={!entry}
          placeholder={entry?.hasSecret && !isMoved ? t('provider.keyKept') : undefined}
        />
        {isMoved && <p class="error">{t('provider.moved')}</p>}
        <Field label={t('provider.model')} name="model" required value={value?.model} onInput={setModel} />
        <Field label={t('provider.offer')} name="offer" value={value?.offer?.join(', ')} onInput={setOffer} />
        <div class="pairs">
          {(Object.keys(CAPS) as (keyof typeof CAPS)[]).map((name) => (
            <Field
              key={name}
              label={t(`provider.${name}`, { currency })}
              name={name}
              type="number"
              value={value?.[name]}
              placeholder={CAPS[name]}
            />
          ))}
        </div>
        {models.map((name) => (
          <fieldset key={name} class="pairs">
            <legend>{t('provider.prices', { model: name, currency })}</legend>
            {SIDES.map((side) => (
              <Field
                key={side}
                label={t(`provider.${side}`)}
                name={`${side}/${name}`}
                type="number"
                value={value?.prices?.[name]?.[side]}
              />
            ))}
          </fieldset>
        ))}
      </>
    )
  },
  read(fields, _, before) {
    const prices = Object.keys(fields)
      .flatMap((name) => /^input\/(.+)/.exec(name)?.[1] ?? [])
      .map(
        (model) =>
          [model, { input: numberIn(fields, `input/${model}`), output: numberIn(fields, `output/${model}`) }] as const,
      )
      .filter(([, { input, output }]) => (input ?? output) !== undefined)
    return {
      ...before,
      ...Object.fromEntries(['baseUrl', 'apiKey', 'model'].map((name) => [name, textIn(fields, name)])),
      ...Object.fromEntries(Object.keys(CAPS).map((name) => [name, numberIn(fields, name)])),
      offer: listOf(fields.offer),
      prices: Object.fromEntries(prices),
    }
  },
}
