import journal from './meta/_journal.json';
import m0000 from './0000_init.sql';
import m0001 from './0001_departures.sql';
import m0002 from './0002_departures_from_log.sql';
import m0003 from './0003_conversation_bytes.sql';
import m0004 from './0004_requests_of_writes.sql';
import m0005 from './0005_documents.sql';
import m0006 from './0006_versions.sql';
import m0007 from './0007_settings.sql';

  export default {
    journal,
    migrations: {
      m0000,
m0001,
m0002,
m0003,
m0004,
m0005,
m0006,
m0007
    }
  }
  