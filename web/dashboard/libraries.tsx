import type { GatewayStatus } from '../../shared/api/status.ts'
import { libraryLabel } from '../../shared/status-wording.ts'
import { t } from '../language.ts'
import { Table } from './table.tsx'

export const Libraries = ({ toolServers }: Pick<GatewayStatus, 'toolServers'>) =>
  toolServers.map(
    ({ name, library }) =>
      library && (
        <section key={name} class="card">
          <h2>{t('library.title', { name })}</h2>
          <p>{libraryLabel(t, library)}</p>
          {library.pending > 0 && (
            <progress aria-label={t('library.indexing')} value={1 - library.pending / library.files} />
          )}
          <Table
            heads={[t('head.file'), t('head.notRead')]}
            rows={library.notes.map(({ path, note }) => [path, note])}
            empty={t('library.noneSkipped')}
          />
        </section>
      ),
  )
