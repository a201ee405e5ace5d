import { sql } from 'drizzle-orm'
import { expect, test } from 'vitest'
import { Conversations } from '../../gateway/state/conversations.ts'
import { addQuestions, ENDLESS_ROOM, newConversation } from '../support/room.ts'
import { fault, household } from './household.ts'

test('a person may have 5,000 conversations, and deleting one makes room', async () => {
  const { db, ann, bob } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, () => 5e9)
  const first = newConversation()
  conversations.create(ann.user.id, first)
  for (let n = 1; n < 5000; n++) conversations.create(ann.user.id, newConversation())
  expect(() => conversations.create(ann.user.id, newConversation())).toThrow(fault(409, 'You have 5000 conversations'))
  expect(() => conversations.create(bob.user.id, newConversation())).not.toThrow()
  conversations.remove(first.id)
  expect(() => conversations.create(ann.user.id, newConversation())).not.toThrow()
})

test('a conversation may have 2,000 messages', async () => {
  const { db, ann } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, () => 5e9)
  const info = newConversation()
  conversations.create(ann.user.id, info)
  addQuestions(conversations, info.id, Array(1999).fill('More'))
  addQuestions(conversations, info.id, ['The last'])
  expect(() => addQuestions(conversations, info.id, ['One more'])).toThrow(fault(409, 'has 2000 messages'))
})

test('a conversation may have 8 MB of text, counted in bytes', async () => {
  const { db, ann } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, () => 5e9)
  const info = newConversation()
  conversations.create(ann.user.id, info)
  function add(text) {
    addQuestions(conversations, info.id, [text])
    conversations.checkRoom(ann.user.id, info.id)
  }
  add('é'.repeat(3_999_900))
  expect(() => add('x'.repeat(100))).not.toThrow()
  expect(() => add('x'.repeat(100))).toThrow(fault(409, 'has 8 MB of text'))
})

test("a person's conversations may have 250 MB of text to search", async () => {
  const { db, ann } = await household()
  const conversations = new Conversations(db, ENDLESS_ROOM, () => 5e9)
  const info = newConversation()
  conversations.create(ann.user.id, info)
  addQuestions(conversations, info.id, ['x'])
  function check(bytes) {
    db.run(sql`UPDATE entries SET searchText = zeroblob(${bytes})`)
    conversations.checkRoom(ann.user.id, info.id)
  }
  expect(() => check(250e6)).not.toThrow()
  expect(() => check(250e6 + 1)).toThrow(fault(409, 'have 250 MB of text'))
})
