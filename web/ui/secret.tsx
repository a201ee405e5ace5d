import { encode } from 'uqr'
import { isLoopback } from '../../shared/addresses.ts'
import type { Invitation } from '../../shared/api/people.ts'
import { moment, t } from '../language.ts'
import { Dialog } from './dialog.tsx'
import { copy } from './toast.tsx'

export interface Secret {
  title: string
  text: string
  note: string
  isLink?: boolean
  /** The gateway's address, if it is meant for another machine. */
  address?: string
}

export const asLink = (title: string, { link, expiresAt }: Invitation): Secret => ({
  title,
  text: link,
  note: t('secret.link', { until: moment(expiresAt) }),
  isLink: true,
  address: link,
})

export const asKey = (name: string, key: string): Secret => ({
  title: t('secret.keyTitle', { name }),
  text: key,
  note: t('secret.key'),
})

function QrCode({ text }: { text: string }) {
  const { size, data } = encode(text, { border: 3 })
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : '')))
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={t('secret.qr')}>
      <path d={squares.join('')} />
    </svg>
  )
}

/** Something that is shown once, to be copied. */
export function SecretDialog({ secret, onClose }: { secret?: Secret; onClose(): void }) {
  if (!secret) return null
  const { title, text, note, isLink, address } = secret
  const isOnlyHere = address !== undefined && isLoopback(address)
  return (
    <Dialog title={title} onClose={onClose}>
      {isOnlyHere && <p class="error">{t('secret.onlyHere')}</p>}
      {isLink && !isOnlyHere && <QrCode text={text} />}
      <pre class="secret">{text}</pre>
      <p class="muted">{note}</p>
      <button type="button" class="primary" onClick={() => copy(text)}>
        {t('common.copy')}
      </button>
    </Dialog>
  )
}
