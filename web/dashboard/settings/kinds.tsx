// The forms of assistants, of model names and of approval rules.
import { useState } from 'preact/hooks'
import type { GatewayStatus } from '../../../shared/api/status.ts'
import { t } from '../../language.ts'
import { Tick } from '../../ui/form.tsx'
import type { EntryKind } from './entries.tsx'
import { Field, listOf, numberIn, textIn } from './fields.tsx'

const modelsAtHome = ({ hosts }: GatewayStatus) => [
  ...new Set(
    hosts.flatMap(({ engines }) =>
      engines.flatMap(({ models }) => models.flatMap(({ name, chat }) => (chat ? name : []))),
    ),
  ),
]

const serverNames = ({ toolServers }: GatewayStatus) => [...new Set(toolServers.map(({ name }) => name))]

interface Assistant {
  model: string
  system?: string
  tools?: string[]
  temperature?: number
  maxRounds?: number
}

export const ASSISTANTS: EntryKind<Assistant> = {
  section: 'assistants',
  summary: ({ model, tools = [] }) => [model, ...tools].join(' · '),
  Inputs({ value, status }) {
    const servers = serverNames(status)
    const tools = value?.tools ?? []
    return (
      <>
        <Field
          label={t('config.homeModel')}
          name="model"
          value={value?.model}
          required
          choices={modelsAtHome(status)}
        />
        <label>
          {t('config.system')}
          <textarea name="system" rows={5} dir="auto" defaultValue={value?.system} />
        </label>
        {servers.length > 0 && (
          <fieldset>
            <legend>{t('servers.title')}</legend>
            {servers.map((name) => (
              <Tick key={name} label={name} name="servers" value={name} on={tools.includes(name)} />
            ))}
          </fieldset>
        )}
        <Field
          label={t('config.singleTools')}
          name="tools"
          placeholder="files/read_*, notes/search"
          value={tools.filter((each) => !servers.includes(each)).join(', ')}
        />
        <div class="pairs">
          <Field label={t('config.temperature')} name="temperature" type="number" value={value?.temperature} />
          <Field
            label={t('config.maxRounds')}
            name="maxRounds"
            type="number"
            value={value?.maxRounds}
            placeholder="5"
          />
        </div>
      </>
    )
  },
  read: (fields, data, before) => ({
    ...before,
    model: textIn(fields, 'model'),
    system: textIn(fields, 'system'),
    tools: [...data.getAll('servers'), ...listOf(fields.tools)],
    temperature: numberIn(fields, 'temperature'),
    maxRounds: numberIn(fields, 'maxRounds'),
  }),
}

export interface ModelSettings {
  model?: string
  cloud?: string | false | Record<string, string>
  budget?: { firstToken?: string }
}

export const MODELS: EntryKind<ModelSettings> = {
  section: 'models',
  nameChoices: modelsAtHome,
  summary: ({ model, cloud, budget }) =>
    [
      model,
      cloud === false ? t('config.staysHome') : typeof cloud === 'object' ? Object.values(cloud).join(', ') : cloud,
      budget?.firstToken,
    ]
      .filter(Boolean)
      .join(' · '),
  Inputs({ value: { model, cloud, budget } = {}, status, settings }) {
    const providers = settings.of('cloud').map(({ name }) => name)
    const standIns = typeof cloud === 'string' ? { [providers[0] ?? '']: cloud } : cloud || {}
    return (
      <>
        <Field label={t('config.standsFor')} name="model" value={model} choices={modelsAtHome(status)} />
        <Tick label={t('config.staysHome')} name="staysHome" on={cloud === false} />
        {providers.map((provider) => (
          <Field
            key={provider}
            label={t('config.standInAt', { provider })}
            name={`at/${provider}`}
            value={standIns[provider]}
          />
        ))}
        <Field label={t('config.firstToken')} name="firstToken" value={budget?.firstToken} placeholder="10s" />
      </>
    )
  },
  read(fields, data, before) {
    const standIns = Object.keys(fields).flatMap((name) =>
      name.startsWith('at/') && textIn(fields, name) ? [[name.slice(3), textIn(fields, name)]] : [],
    )
    return {
      model: textIn(fields, 'model'),
      cloud: data.has('staysHome') ? false : standIns.length ? Object.fromEntries(standIns) : undefined,
      budget: { ...before?.budget, firstToken: textIn(fields, 'firstToken') },
    }
  },
}

const RULES = ['ask', 'allow', 'deny'] as const

export const APPROVAL_RULES: EntryKind<(typeof RULES)[number]> = {
  section: 'rules',
  nameChoices: ({ toolServers }) =>
    toolServers.flatMap(({ name, tools }) => [name, ...tools.map((tool) => `${name}/${tool}`)]),
  summary: (rule) => t(`config.rule.${rule}`),
  Inputs({ value }) {
    const [chosen, setRule] = useState<string>(value ?? 'ask')
    return (
      <label>
        {t('config.rule.label')}
        <select name="rule" onChange={({ currentTarget }) => setRule(currentTarget.value)} value={chosen}>
          {RULES.map((rule) => (
            <option key={rule} value={rule}>
              {t(`config.rule.${rule}`)}
            </option>
          ))}
        </select>
      </label>
    )
  },
  read: ({ rule }) => rule,
}
