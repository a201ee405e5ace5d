import { LineSplitter } from '../../shared/lines.ts'
import { Client } from './client.ts'
import type { Home } from './home.ts'
import { waitFor } from './wait.ts'

/** A signed-in browser, as the gateway sees one. */
export class Device extends Client {
  cookie = ''

  override request(method: string, path: string, body?: unknown, init: RequestInit = {}): Promise<Response> {
    return super.request(method, path, body, {
      ...init,
      headers: { authorization: '', cookie: this.cookie, 'x-hearthgate-app': '1', ...init.headers },
    })
  }

  /** Opens the live line, as a page that shows the conversation at `path`, and waits for its first news. */
  async watch(path = '') {
    const closing = new AbortController()
    const address = `/app/api/live?conversation=${path.split('/').at(-1)}`
    const { body } = await this.request('GET', address, undefined, { signal: closing.signal })
    const lines = []
    async function read() {
      const splitter = new LineSplitter()
      for await (const text of body.pipeThrough(new TextDecoderStream()))
        lines.push(...splitter.feed(text).map((line) => JSON.parse(line)))
    }
    const ended = read().catch(() => {})
    const until = (isWanted) => waitFor('a live line', () => lines.find(isWanted))
    await until(Boolean)
    return { lines, until, ended, close: () => closing.abort() }
  }

  async join(link: string): Promise<Response> {
    const response = await this.post('/app/api/join', { token: link.split('#')[1] })
    this.cookie = response.headers.get('set-cookie')?.split(';')[0] ?? ''
    return response
  }
}

export const linkFor = async (home: Home, id: string, fields = {}) =>
  (await home.admin.json('POST', `/admin/api/users/${id}/invitations`, fields)).link

export async function signIn(home: Home, id: string): Promise<Device> {
  const device = new Device(home.url, 'none', id)
  await device.join(await linkFor(home, id))
  return device
}
