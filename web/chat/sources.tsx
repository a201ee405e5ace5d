import { useState } from 'preact/hooks'
import type { Source, Sources } from '../../shared/sources.ts'
import { t } from '../language.ts'
import { Dialog } from '../ui/dialog.tsx'

const labelOf = ({ path, page, heading }: Source) =>
  page ? t('sources.page', { file: path, page }) : [path, heading].filter(Boolean).join(', ')

/** One button for each page or heading, which opens the passages that the model was shown of it. */
export function SourcesView({ sources = [], partlySeen, unsearched }: Sources) {
  const [opened, setOpened] = useState<string>()
  const places = [...new Set(sources.map(labelOf))]
  return (
    <>
      {unsearched && <p class="error">{t('sources.unsearched', { libraries: unsearched.join(', ') })}</p>}
      {partlySeen && <p class="muted">{t('sources.partlySeen', { files: partlySeen.join(', ') })}</p>}
      {places.length > 0 && (
        <section class="sources" aria-label={t('sources.label')}>
          <span class="muted">{t('sources.label')}</span>
          {places.map((place) => (
            <button key={place} type="button" onClick={() => setOpened(place)}>
              {place}
            </button>
          ))}
        </section>
      )}
      {opened && (
        <Dialog title={opened} onClose={() => setOpened(undefined)}>
          {sources
            .filter((each) => labelOf(each) === opened)
            .map(({ text }, index) => (
              <p key={index} class="passage" dir="auto">
                {text}
              </p>
            ))}
        </Dialog>
      )}
    </>
  )
}
