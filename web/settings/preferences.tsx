import { useState } from 'preact/hooks'
import { MAX_INSTRUCTION_CHARACTERS, type Me } from '../../shared/api/people.ts'
import { api } from '../api.ts'
import { t } from '../language.ts'
import { Form } from '../ui/form.tsx'
import { LanguagePicker } from '../ui/language-picker.tsx'
import { reporting, toast } from '../ui/toast.tsx'

const change = (fields: object) => api('PATCH', '/app/api/me', fields)

function Instructions({ saved }: { saved: string }) {
  /** `base` is the text that the typing began on. */
  const [typed, setTyped] = useState<{ instructions: string; base: string }>()
  async function save() {
    // After a refusal the person has been told, and may save again.
    if (typed) await change(typed).finally(() => setTyped({ ...typed, base: saved }))
    setTyped(undefined)
    toast(t('common.saved'))
  }
  return (
    <Form quiet submit={t('common.save')} onSubmit={save}>
      <label>
        {t('instructions.explained')}
        <textarea
          rows={4}
          dir="auto"
          maxLength={MAX_INSTRUCTION_CHARACTERS}
          placeholder={t('instructions.example')}
          value={typed?.instructions ?? saved}
          onInput={({ currentTarget }) => setTyped({ base: saved, ...typed, instructions: currentTarget.value })}
        />
      </label>
    </Form>
  )
}

export const Preferences = ({ me }: { me: Me }) => (
  <>
    <section class="card">
      <LanguagePicker onPick={reporting((language) => change({ language }))} />
      <p class="muted">{t('language.modelWritten')}</p>
    </section>
    <section class="card">
      <h2>{t('instructions.title')}</h2>
      <Instructions saved={me.instructions} />
    </section>
  </>
)
