// The built Worker, with two more paths that do to its object what Cloudflare can.
import worker, { Household as RealHousehold } from '../../dist/worker.js'

export default worker

const PAGE_BYTES = 4096

export class Household extends RealHousehold {
  fetch(request) {
    const { pathname } = new URL(request.url)
    const { sql } = this.ctx.storage
    if (pathname === '/trouble/reset') this.ctx.abort()
    if (pathname !== '/trouble/fill') return super.fetch(request)
    sql.setMaxPageCountForTest(sql.databaseSize / PAGE_BYTES)
    return new Response()
  }
}
