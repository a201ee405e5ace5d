import { sql } from 'drizzle-orm'
import { expect, test } from 'vitest'
import { entriesFor } from '../../gateway/api/web/submission.ts'
import { Conversations, newConversation } from '../../gateway/state/conversations.ts'
import { ENDLESS_ROOM } from '../support/room.ts'
import { fault, household } from './household.ts'

const fresh = () => newConversation({ title: 'Title', model: 'm', homeOnly: false })
const question = (text) => ({ role: 'user', text, photos: [] })

test('a person may have 5,000 conversations, and deleting one makes room', async () => {
  const { db, ann, bob } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, 5e9)
  const first = fresh()
  conversations.create(ann.user.id, first)
  for (let n = 1; n < 5000; n++) conversations.create(ann.user.id, fresh())
  expect(() => conversations.create(ann.user.id, fresh())).toThrow(fault(409, 'You have 5000 conversations'))
  expect(() => conversations.create(bob.user.id, fresh())).not.toThrow()
  conversations.remove(first.id)
  expect(() => conversations.create(ann.user.id, fresh())).not.toThrow()
})

test('a conversation may have 2,000 messages, and its last answer can still be tried again', () => {
  const stored = []
  const submit = (action, position) => entriesFor({ action, position, model: 'm', text: 'More' }, stored, [])
  while (stored.length < 2000) stored.push(...Object.values(submit('ask', stored.length)))
  expect(() => submit('ask', 2000)).toThrow(fault(409, 'has 2000 messages'))
  expect(submit('retry', 1999).answer.role).toBe('assistant')
})

test('a conversation may have 8 MB of text, counted in bytes', async () => {
  const { db, ann } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, 5e9)
  const info = fresh()
  conversations.create(ann.user.id, info)
  function add(position, text) {
    conversations.replaceFrom(info.id, position, [question(text)])
    conversations.checkRoom(ann.user.id, info.id)
  }
  add(0, 'é'.repeat(3_999_900))
  expect(() => add(1, 'x'.repeat(100))).not.toThrow()
  expect(() => add(2, 'x'.repeat(100))).toThrow(fault(409, 'has 8 MB of text'))
})

test("a person's conversations may have 250 MB of text to search", async () => {
  const { db, ann } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, 5e9)
  const info = fresh()
  conversations.create(ann.user.id, info)
  conversations.replaceFrom(info.id, 0, [question('x')])
  function check(bytes) {
    db.run(sql`UPDATE entries SET searchText = zeroblob(${bytes})`)
    conversations.checkRoom(ann.user.id, info.id)
  }
  expect(() => check(250e6)).not.toThrow()
  expect(() => check(250e6 + 1)).toThrow(fault(409, 'have 250 MB of text'))
})
