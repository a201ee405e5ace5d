import { useState } from 'preact/hooks'
import { refreshMe } from '../session.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Icon } from '../ui/icon.tsx'
import { chatModels, choose, model } from './store.ts'

export function ModelPicker() {
  const [open, setOpen] = useState(false)
  const current = model.value
  function show() {
    setOpen(true)
    void refreshMe()
  }
  function pick(name: string) {
    choose(name)
    setOpen(false)
  }
  return (
    <>
      <button
        type="button"
        class="picker"
        aria-label={`Model: ${current?.name ?? 'none'}`}
        aria-haspopup="dialog"
        onClick={show}
      >
        <span>{current?.name ?? 'No model yet'}</span>
        <Icon name="down" />
      </button>
      {open && (
        <Dialog title="Who should answer?" onClose={() => setOpen(false)}>
          {!current && <p class="muted">No home computer has offered a model yet.</p>}
          {chatModels.value.map(({ name, assistant, runsTools, tools, vision, online }) => (
            <button
              type="button"
              key={name}
              class="choice"
              aria-pressed={name === current?.name}
              onClick={() => pick(name)}
            >
              <span>{name}</span>
              {assistant && <span class="badge">assistant</span>}
              {(assistant ? runsTools : tools) && <span class="badge">tools</span>}
              {vision && <span class="badge">vision</span>}
              {!online && <span class="badge bad">offline</span>}
            </button>
          ))}
        </Dialog>
      )}
    </>
  )
}
