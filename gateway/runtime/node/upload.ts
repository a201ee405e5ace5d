import type { Upload } from '../../upstreams/cloud/provider.ts'

/** Node's fetch reads a streamed body only once it has a connection, and so shows whether anything was sent. */
export const uploadWhenConnected: Upload = (url, init, onBegin) => {
  const bytes = Buffer.from(String(init.body))
  const headers = new Headers(init.headers)
  headers.set('content-length', String(bytes.length))
  const body = new ReadableStream(
    {
      pull(controller) {
        init.signal?.throwIfAborted()
        onBegin()
        controller.enqueue(bytes)
        controller.close()
      },
    },
    { highWaterMark: 0 },
  )
  // With any other setting for redirects, fetch reads ahead to keep a copy of the body.
  const streamed = { ...init, headers, body, duplex: 'half', redirect: 'error', window: null } as const
  return fetch(url, streamed)
}
