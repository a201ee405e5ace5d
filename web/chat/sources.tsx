import { useState } from 'preact/hooks'
import { partlySeenNotice, placeOf, type Source, type Sources } from '../../shared/sources.ts'
import { Dialog } from '../ui/dialog.tsx'

const labelOf = ({ path, page, heading }: Source) => placeOf(path, page ? { page } : { heading })

/** One button for each page or heading, which opens the passages that the model was shown of it. */
export function SourcesView({ sources = [], partlySeen }: Sources) {
  const [opened, setOpened] = useState<string>()
  const places = [...new Set(sources.map(labelOf))]
  return (
    <>
      {partlySeen && <p class="muted">{partlySeenNotice(partlySeen)}</p>}
      {places.length > 0 && (
        <section class="sources" aria-label="Sources">
          <span class="muted">Sources</span>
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
