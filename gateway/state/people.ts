import { eq, lt } from 'drizzle-orm'
import { newId } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import { hashSecret, newSecret } from '../../shared/secrets.ts'
import type { Database } from './store/database.ts'
import { credentials, invitations, users } from './store/tables/people.ts'

export type User = typeof users.$inferSelect
export type Credential = typeof credentials.$inferSelect
export type UserFields = Partial<Omit<User, 'id' | 'createdAt'>>

const DEFAULTS = {
  owner: false,
  requestsPerMinute: 60,
  concurrent: 8,
  cloud: true,
  cloudTokensPerDay: 200_000,
  tools: [],
}
const MAX_CREDENTIALS = 100

/** People with their keys, devices and invitations. Reads come from memory; a change is stored before it counts. */
export class People {
  readonly #db: Database
  readonly #onRemoval: () => void
  #users = new Map<string, User>()
  #credentials = new Map<string, Credential>()
  #byHash = new Map<string | null, Credential>()

  constructor(db: Database, onRemoval: () => void) {
    this.#db = db
    this.#onRemoval = onRemoval
    this.#read()
  }

  reload(): void {
    this.#read()
    this.#onRemoval()
  }

  get all(): User[] {
    return [...this.#users.values()]
  }

  find(id: string): User | undefined {
    return this.#users.get(id)
  }

  get(id: string): User {
    const user = this.find(id)
    if (!user) throw new Fault('not_found', 'There is no such person.')
    return user
  }

  credential(id: string): Credential | undefined {
    return this.#credentials.get(id)
  }

  keyWithHash(hash: string): Credential | undefined {
    return this.#byHash.get(hash)
  }

  credentialsOf(userId: string): Omit<Credential, 'hash'>[] {
    return [...this.#credentials.values()].filter((each) => each.userId === userId).map(({ hash, ...shown }) => shown)
  }

  create(fields: UserFields & { name: string }): User {
    this.#refuseTakenName(fields.name)
    const row = { ...DEFAULTS, ...fields, id: newId('user_'), createdAt: Date.now() }
    const user = this.#db.insert(users).values(row).returning().get()
    this.#users.set(user.id, user)
    return user
  }

  /** In place, so that answers under way see the change. */
  update(id: string, fields: UserFields): User {
    const user = this.get(id)
    if (fields.name) this.#refuseTakenName(fields.name, id)
    if (Object.keys(fields).length) this.#db.update(users).set(fields).where(eq(users.id, id)).run()
    return Object.assign(user, fields)
  }

  remove(id: string): void {
    this.#db
      .delete(users)
      .where(eq(users.id, this.get(id).id))
      .run()
    this.reload()
  }

  async addKey(userId: string, name: string, trusted = false): Promise<{ id: string; key: string }> {
    const key = newSecret('hg_')
    const hash = await hashSecret(key)
    return { id: this.#addCredential({ userId, kind: 'key', name, hash, trusted }).id, key }
  }

  setTrusted(credential: Credential, trusted: boolean): void {
    this.#db.update(credentials).set({ trusted }).where(eq(credentials.id, credential.id)).run()
    credential.trusted = trusted
  }

  revoke(id: string): void {
    this.#db.delete(credentials).where(eq(credentials.id, id)).run()
    this.reload()
  }

  /** Returns the token of a link that signs one browser in. */
  async invite(userId: string, lifetimeMs: number): Promise<{ token: string; expiresAt: number }> {
    const token = newSecret('')
    const hash = await hashSecret(token)
    const expiresAt = Date.now() + lifetimeMs
    this.#db.delete(invitations).where(lt(invitations.expiresAt, Date.now())).run()
    const open = this.#db.select().from(invitations).where(eq(invitations.userId, userId)).all()
    const oldest = open.length >= MAX_CREDENTIALS && open.sort((a, b) => a.expiresAt - b.expiresAt)[0]
    if (oldest) this.#db.delete(invitations).where(eq(invitations.hash, oldest.hash)).run()
    this.#db
      .insert(invitations)
      .values({ hash, userId: this.get(userId).id, expiresAt })
      .run()
    return { token, expiresAt }
  }

  /** Uses an invitation up. Undefined if it is unknown, used or expired. */
  async accept(token: string, deviceName: string): Promise<Credential | undefined> {
    const hash = await hashSecret(token)
    return this.#db.transaction(() => {
      const [invitation] = this.#db.delete(invitations).where(eq(invitations.hash, hash)).returning().all()
      if (!invitation || invitation.expiresAt < Date.now()) return undefined
      const { userId } = invitation
      return this.#addCredential({ userId, kind: 'device', name: deviceName, hash: null, trusted: false })
    })
  }

  #addCredential(fields: Omit<Credential, 'id' | 'createdAt'>): Credential {
    const own = this.credentialsOf(this.get(fields.userId).id).filter(({ kind }) => kind === fields.kind)
    if (own.length >= MAX_CREDENTIALS)
      throw new Fault('conflict', `One person may have ${MAX_CREDENTIALS} ${fields.kind}s. Remove one first.`)
    const credential = { ...fields, id: newId(`${fields.kind}_`), createdAt: Date.now() }
    this.#db.insert(credentials).values(credential).run()
    this.#credentials.set(credential.id, credential)
    this.#byHash.set(credential.hash, credential)
    return credential
  }

  #refuseTakenName(name: string, except?: string): void {
    if (this.all.some((user) => user.id !== except && user.name.toLowerCase() === name.toLowerCase()))
      throw new Fault('conflict', `There is already a person named ${name}.`, { param: 'name' })
  }

  #read(): void {
    const rows = this.#db.select().from(users).all()
    this.#users = new Map(rows.map((row) => [row.id, Object.assign(this.find(row.id) ?? {}, row)]))
    const all = this.#db.select().from(credentials).all()
    this.#credentials = new Map(all.map((each) => [each.id, each]))
    this.#byHash = new Map(all.map((each) => [each.hash, each]))
  }
}
