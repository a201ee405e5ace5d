// Settings that are one value each.
import { useState } from 'preact/hooks'
import type { Section } from '../../../shared/api/settings.ts'
import { t } from '../../language.ts'
import { Form } from '../../ui/form.tsx'
import { toast } from '../../ui/toast.tsx'
import type { SectionProps } from './entries.tsx'
import { Field } from './fields.tsx'

type Name =
  'defaultModel' | 'publicUrl' | 'timeZone' | 'currency' | 'firstToken' | 'stall' | 'turn' | 'offlineFor' | 'webhook'

interface Props extends SectionProps {
  section: Extract<Section, 'general' | 'budget' | 'alerts'>
  /** With what applies while each is empty. */
  inputs: { name: Name; placeholder?: string; choices?: string[] }[]
}

export function SingleValues({ settings, section, inputs }: Props) {
  /** Only what has been typed is sent, based on the value that it was typed over. */
  const [typed, setTyped] = useState<Record<string, { text: string; base: unknown }>>({})
  const entryOf = (wanted: string) => settings.of(section).find(({ name }) => name === wanted)
  const forget = (name: string) => setTyped(({ [name]: _, ...others }) => others)
  async function save() {
    for (const [name, { text, base }] of Object.entries(typed)) {
      await settings.save({ section, name, value: text.trim() || null, base }).catch((error) => {
        if (error.status === 409) forget(name)
        throw error
      })
      forget(name)
    }
    toast(t('common.saved'))
  }
  return (
    <section class="card">
      <h2>{t(`config.title.${section}`)}</h2>
      <p class="muted">{t(`config.about.${section}`)}</p>
      <Form quiet submit={t('common.save')} onSubmit={save}>
        {inputs.map(({ name, ...input }) => {
          const { value = null, locked, hasSecret } = entryOf(name) ?? {}
          const label = t(`config.${name}`)
          return (
            <Field
              key={name}
              {...input}
              label={locked ? `${label} (${t('config.locked')})` : label}
              name={name}
              disabled={locked}
              text={typed[name]?.text ?? (hasSecret === false ? '' : String(value ?? ''))}
              onInput={(text) => setTyped({ ...typed, [name]: { base: value, ...typed[name], text } })}
            />
          )
        })}
      </Form>
    </section>
  )
}
