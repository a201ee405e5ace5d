import { useState } from 'preact/hooks'
import { t } from '../language.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Icon } from '../ui/icon.tsx'
import { chatModels, choose, modelName } from './state/model.ts'

export function ModelPicker() {
  const [open, setOpen] = useState(false)
  const current = modelName.value
  function pick(name: string) {
    choose(name)
    setOpen(false)
  }
  return (
    <>
      <button
        type="button"
        class="picker"
        aria-label={t('picker.label', { model: current ?? t('picker.none') })}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <span>{current ?? t('picker.none')}</span>
        <Icon name="down" />
      </button>
      {open && (
        <Dialog title={t('picker.title')} onClose={() => setOpen(false)}>
          {!chatModels.value.length && <p class="muted">{t('goes.noModel')}</p>}
          {chatModels.value.map(({ name, assistant, runsTools, tools, vision, online, provider }) => (
            <button type="button" key={name} class="choice" aria-pressed={name === current} onClick={() => pick(name)}>
              <span>{name}</span>
              {provider && <span class="badge cloud">{t('badge.cloud')}</span>}
              {assistant && <span class="badge">{t('badge.assistant')}</span>}
              {(assistant ? runsTools : tools) && <span class="badge">{t('ability.tools')}</span>}
              {vision && <span class="badge">{t('ability.vision')}</span>}
              {!online && <span class="badge bad">{t('badge.offline')}</span>}
            </button>
          ))}
        </Dialog>
      )}
    </>
  )
}
