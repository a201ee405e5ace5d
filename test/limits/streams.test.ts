import { expect, test } from 'vitest'
import { fault } from './household.ts'
import { KB } from './requests.ts'
import { tunnel } from './tunnel.ts'

const TOOL = { type: 'tool' }
const settle = () => new Promise(setImmediate)

test('a tunnel has 4,096 streams, and one that ends makes room', async () => {
  const opened = []
  const gateway = tunnel((channel) => opened.push(channel))
  for (let n = 0; n < 4096; n++) gateway.open(TOOL)
  expect(() => gateway.open(TOOL)).toThrow(fault(429, 'Too many requests are waiting'))
  await settle()
  opened[0].end()
  await settle()
  gateway.open(TOOL)
  await settle()
  expect(opened).toHaveLength(4097)
})

test('a sender is paused with 256 KB unread', async () => {
  let sent = 0
  tunnel(async (channel) => {
    for (; sent < 1000 * KB; sent += KB) await channel.send(new Uint8Array(KB))
  }).open(TOOL)
  await settle()
  expect(sent).toBe(256 * KB)
})
