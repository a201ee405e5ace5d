import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { type Trouble, toTrouble } from '../api.ts'
import { troubleText } from './trouble.ts'

export type Fields = Record<string, string | undefined>

interface FormProps {
  submit: string
  quiet?: boolean
  inline?: boolean
  onSubmit(fields: Fields, data: FormData): Promise<unknown>
  children?: ComponentChildren
}

/** It can't be sent twice, and keeps what was typed if it fails. */
export function Form({ submit, quiet, inline, onSubmit, children }: FormProps) {
  const [state, setState] = useState<{ busy?: boolean; trouble?: Trouble }>({})
  async function send(form: HTMLFormElement) {
    const data = new FormData(form)
    setState({ busy: true })
    try {
      await onSubmit(Object.fromEntries(data) as Fields, data)
      if (inline) form.reset()
      setState({})
    } catch (error) {
      setState({ trouble: toTrouble(error) })
    }
  }
  return (
    <form
      class={inline ? 'form inline' : 'form'}
      onSubmit={(event) => {
        event.preventDefault()
        if (!state.busy) void send(event.currentTarget)
      }}
    >
      {children}
      <button type="submit" class={quiet ? undefined : 'primary'} aria-disabled={state.busy}>
        {submit}
      </button>
      {state.trouble && (
        <p class="error" role="alert">
          {troubleText(state.trouble)}
        </p>
      )}
    </form>
  )
}

export const NameForm = ({
  label,
  submit,
  onSubmit,
  children,
}: {
  label: string
  submit: string
  onSubmit(name: string, data: FormData): Promise<unknown>
  children?: ComponentChildren
}) => (
  <Form inline submit={submit} onSubmit={({ name = '' }, data) => onSubmit(name, data)}>
    <input name="name" required maxLength={60} placeholder={label} aria-label={label} autocomplete="off" />
    {children}
  </Form>
)

export const Tick = ({ label, name, value, on }: { label: string; name: string; value?: string; on: boolean }) => (
  <label class="tick">
    <input type="checkbox" name={name} value={value ?? 'on'} defaultChecked={on} /> {label}
  </label>
)
