import type { Entry } from '../../shared/api/conversations.ts'
import { t } from '../language.ts'
import { IconButton } from '../ui/icon.tsx'
import { mayChange, noticing, showVersion } from './state/changes.ts'

/** Steps between the tries at an answer, or the wordings of a question. */
export function Versions({ entry: { versions }, position }: { entry: Entry; position: number }) {
  if (!versions) return null
  const { index, count } = versions
  const step = (icon: 'left' | 'right', label: string, to: number) => (
    <IconButton
      icon={icon}
      label={label}
      disabled={!mayChange.value || to < 0 || to >= count}
      onClick={() => noticing(() => showVersion(position, to))}
    />
  )
  return (
    <span class="versions">
      {step('left', t('versions.earlier'), index - 1)}
      <span>{t('versions.place', { number: index + 1, count })}</span>
      {step('right', t('versions.later'), index + 1)}
    </span>
  )
}
