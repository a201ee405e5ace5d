import type { GatewayStatus } from '../../shared/api/status.ts'
import { libraryLabel } from '../../shared/wording.ts'
import { Table } from './table.tsx'

export const Libraries = ({ toolServers }: Pick<GatewayStatus, 'toolServers'>) =>
  toolServers.map(
    ({ name, library }) =>
      library && (
        <section key={name} class="card">
          <h2>Library {name}</h2>
          <p>{libraryLabel(library)}.</p>
          {library.pending > 0 && <progress aria-label="Indexing" value={1 - library.pending / library.files} />}
          <Table
            heads={['File', 'Not read']}
            rows={library.notes.map(({ path, note }) => [path, note])}
            empty="No file was skipped."
          />
        </section>
      ),
  )
