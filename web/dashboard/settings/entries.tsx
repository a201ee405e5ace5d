import type { ComponentChildren, ComponentType } from 'preact'
import { useState } from 'preact/hooks'
import type { EntryView, Section } from '../../../shared/api/settings.ts'
import type { GatewayStatus } from '../../../shared/api/status.ts'
import { t } from '../../language.ts'
import { Dialog } from '../../ui/dialog.tsx'
import { type Fields, Form } from '../../ui/form.tsx'
import { reporting } from '../../ui/toast.tsx'
import { Field, textIn } from './fields.tsx'
import type { SettingsState } from './state.ts'

export interface SectionProps {
  settings: SettingsState
  status: GatewayStatus
}

/** A section whose entries an owner names. */
export interface EntryKind<Value> {
  section: Exclude<Section, 'budget' | 'general' | 'alerts'>
  summary(value: Value): string
  Inputs: ComponentType<SectionProps & { value?: Value; entry?: EntryView }>
  /** Keys that the form has no input for stay as they are in `before`. */
  read(fields: Fields, data: FormData, before?: Value): unknown
  nameChoices?(status: GatewayStatus): string[]
}

const Locked = () => <span class="badge">{t('config.locked')}</span>

function EntryDialog<Value>({
  kind,
  entry,
  onClose,
  ...props
}: SectionProps & { kind: EntryKind<Value>; entry?: EntryView; onClose(): void }) {
  const { section, Inputs, read, nameChoices } = kind
  const before = entry?.value as Value | undefined
  const save = (name: string, value: unknown) =>
    props.settings.save({ section, name, value, base: before ?? null }).then(onClose)
  return (
    <Dialog title={entry?.name ?? t(`config.add.${section}`)} onClose={onClose}>
      <Form
        submit={t('common.save')}
        onSubmit={(fields, data) => save(entry?.name ?? textIn(fields, 'name') ?? '', read(fields, data, before))}
      >
        {!entry && (
          <Field label={t(`config.name.${section}`)} name="name" required choices={nameChoices?.(props.status)} />
        )}
        <Inputs {...props} value={before} entry={entry} />
      </Form>
      {entry && (
        <button
          type="button"
          class="danger"
          onClick={() => confirm(t('config.confirmRemove', { name: entry.name })) && reporting(save)(entry.name, null)}
        >
          {t('common.remove')}
        </button>
      )}
    </Dialog>
  )
}

interface EntriesProps<Value> extends SectionProps {
  kind: EntryKind<Value>
  /** More to say of an entry, or to do with it. */
  more?(entry: EntryView): ComponentChildren
}

export function Entries<Value>({ kind, more, ...props }: EntriesProps<Value>) {
  const { section } = kind
  // The dialog keeps the entry as it was when it opened, which is what its change is based on.
  const [opened, setOpened] = useState<{ entry?: EntryView }>()
  return (
    <section class="card">
      <h2>{t(`config.title.${section}`)}</h2>
      <p class="muted">{t(`config.about.${section}`)}</p>
      <ul class="items entries">
        {props.settings.of(section).map((entry) => (
          <li key={`${entry.locked} ${entry.name}`}>
            <span>
              {entry.name} {entry.locked && <Locked />}
              <small>{kind.summary(entry.value as Value)}</small>
            </span>
            {!entry.locked && (
              <button
                type="button"
                aria-label={t('common.editNamed', { name: entry.name })}
                onClick={() => setOpened({ entry })}
              >
                {t('common.edit')}
              </button>
            )}
            {more?.(entry)}
          </li>
        ))}
      </ul>
      <button type="button" onClick={() => setOpened({})}>
        {t(`config.add.${section}`)}
      </button>
      {opened && <EntryDialog {...props} kind={kind} entry={opened.entry} onClose={() => setOpened(undefined)} />}
    </section>
  )
}
