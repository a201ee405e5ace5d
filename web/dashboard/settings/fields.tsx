// Inputs for the keys of the config. One that is left empty leaves its key out, so the default applies.
import { useId } from 'preact/hooks'
import type { Fields } from '../../ui/form.tsx'

interface FieldProps {
  label: string
  name: string
  /** What it starts with. */
  value?: unknown
  /** In place of `value`, for a form that keeps the text itself. */
  text?: string
  placeholder?: string
  required?: boolean
  disabled?: boolean
  type?: 'number' | 'url' | 'password'
  /** Suggestions. Any other text is taken too. */
  choices?: string[]
  onInput?(text: string): void
}

export function Field({ label, value, text, choices, onInput, type, ...input }: FieldProps) {
  const list = useId()
  const kind = type === 'number' ? ({ type, step: 'any', min: 0 } as const) : { type: type as 'text' }
  return (
    <label>
      {label}
      <input
        {...input}
        {...kind}
        autocomplete={type === 'password' ? 'new-password' : 'off'}
        autocapitalize="off"
        list={choices && list}
        {...(text === undefined ? { defaultValue: String(value ?? '') } : { value: text })}
        onInput={({ currentTarget }) => onInput?.(currentTarget.value)}
      />
      {choices && (
        <datalist id={list}>
          {choices.map((choice) => (
            <option key={choice} value={choice} />
          ))}
        </datalist>
      )}
    </label>
  )
}

export const textIn = (fields: Fields, name: string) => fields[name]?.trim() || undefined

export const numberIn = (fields: Fields, name: string) => (textIn(fields, name) ? Number(fields[name]) : undefined)

export const listOf = (text = '') => text.split(',').flatMap((each) => each.trim() || [])
