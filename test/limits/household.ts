import { expect } from 'vitest'
import { openSqlite } from '../../gateway/runtime/node/sqlite.ts'
import { type Caller, People } from '../../gateway/state/people.ts'
import { openDatabase } from '../../gateway/state/store/database.ts'
import { Calendar } from '../../gateway/state/usage/calendar.ts'

/** An in-memory store with two people in it. */
export async function household() {
  const db = await openDatabase(openSqlite(':memory:'))
  const people = new People(db)
  async function person(name: string): Promise<Caller> {
    const user = people.create({ name })
    return { user, identity: user.id, credential: people.credential((await people.addKey(user.id, 'key')).id) }
  }
  return { db, people, ann: await person('Ann'), bob: await person('Bob') }
}

export const endUser = (caller: Caller, name: string | number): Caller => ({
  ...caller,
  identity: `${caller.user.id}/${name}`,
})

export const fault = (status: number, words: string) =>
  expect.objectContaining({ status, message: expect.stringContaining(words) })

export const UTC = new Calendar(() => 'UTC')
