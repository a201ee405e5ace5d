import { eq } from 'drizzle-orm'
import type { CredentialView } from '../../shared/api/people.ts'
import { newId } from '../../shared/chat.ts'
import { Fault } from '../../shared/faults.ts'
import { hashSecret, newSecret } from '../../shared/secrets.ts'
import type { Database } from './store/database.ts'
import { credentials, invitations, users } from './store/tables/people.ts'
import { tryWrite } from './store/write-behind.ts'

export type User = typeof users.$inferSelect
export type Credential = typeof credentials.$inferSelect
export type UserFields = Partial<Omit<User, 'id' | 'createdAt'>>
export type KeyOptions = Partial<Pick<Credential, 'trusted' | 'cloudNotice'>>

/** Who is asking. */
export interface Caller {
  /** Changes to the person are made in place, so this is always current. */
  user: User
  credential: Credential
  /** Whose limits, place in line and approvals apply: the person's id, and after a slash the end user that a trusted key names. */
  identity: string
}

const DEFAULTS = {
  owner: false,
  requestsPerMinute: 60,
  concurrent: 8,
  cloud: true,
  cloudTokensPerDay: 200_000,
  tools: [],
}
const MAX_CREDENTIALS = 100
const USE_NOTED_EVERY_MS = 10 * 60_000

/** People with their keys, devices and invitations. Reads come from memory; a change is stored before it counts. */
export class People {
  readonly #db: Database
  readonly #watchers = new Set<{ caller: Caller; stop: Pick<AbortController, 'abort'> }>()
  #users = new Map<string, User>()
  #credentials = new Map<string, Credential>()
  #byHash = new Map<string | null, Credential>()
  #invitedUntil = new Map<string, number>()

  constructor(db: Database) {
    this.#db = db
    this.#read()
  }

  reload(): void {
    this.#read()
    for (const { caller, stop } of this.#watchers) if (this.isRevoked(caller)) stop.abort(new Fault('unauthorized'))
  }

  isRevoked({ credential }: Caller): boolean {
    return !this.#credentials.has(credential.id)
  }

  /** Aborts `stop` if the caller's person, key or device is removed. Returns the way to stop watching. */
  watch(caller: Caller, stop: Pick<AbortController, 'abort'>): () => void {
    const watcher = { caller, stop }
    this.#watchers.add(watcher)
    return () => this.#watchers.delete(watcher)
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

  credentialsOf(userId: string): CredentialView[] {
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
    if (fields.owner === false) this.#refuseLastOwner(user)
    if (fields.name) this.#refuseTakenName(fields.name, id)
    if (Object.keys(fields).length) this.#db.update(users).set(fields).where(eq(users.id, id)).run()
    return Object.assign(user, fields)
  }

  remove(id: string): void {
    this.#refuseLastOwner(this.get(id))
    this.#db.delete(users).where(eq(users.id, id)).run()
    this.reload()
  }

  /** A trusted key is made for a chat app that many people share, so it gets the cloud notice unless told otherwise. */
  async addKey(userId: string, name: string, options: KeyOptions = {}): Promise<{ id: string; key: string }> {
    const { trusted = false, cloudNotice = trusted } = options
    const key = newSecret('hg_')
    const hash = await hashSecret(key)
    return { id: this.#addCredential({ userId, kind: 'key', name, hash, trusted, cloudNotice }).id, key }
  }

  changeCredential(credential: Credential, options: KeyOptions & Partial<Pick<Credential, 'name' | 'usedAt'>>): void {
    if (Object.keys(options).length)
      this.#db.update(credentials).set(options).where(eq(credentials.id, credential.id)).run()
    Object.assign(credential, options)
  }

  revoke(id: string): void {
    this.#db.transaction(() => {
      this.#db.delete(credentials).where(eq(credentials.id, id)).run()
      this.#db.delete(invitations).where(eq(invitations.deviceId, id)).run()
    })
    this.reload()
  }

  noteUse(credential: Credential): void {
    const usedAt = Date.now()
    if (usedAt - (credential.usedAt ?? 0) < USE_NOTED_EVERY_MS) return
    credential.usedAt = usedAt
    tryWrite(() => this.changeCredential(credential, { usedAt }))
  }

  /** Returns the token of a link that signs one browser in. It takes the place of the person's earlier one. */
  async invite(userId: string, lifetimeMs: number, deviceId?: string): Promise<{ token: string; expiresAt: number }> {
    const token = newSecret('')
    const hash = await hashSecret(token)
    const expiresAt = Date.now() + lifetimeMs
    if (deviceId && !this.credential(deviceId)) throw new Fault('unauthorized')
    this.#db.transaction(() => {
      this.cancelInvitation(userId)
      this.#db.insert(invitations).values({ hash, userId, expiresAt, deviceId }).run()
    })
    this.#readInvitations()
    return { token, expiresAt }
  }

  invitedUntil(userId: string): number | null {
    const expiresAt = this.#invitedUntil.get(userId) ?? 0
    return expiresAt > Date.now() ? expiresAt : null
  }

  cancelInvitation(userId: string): void {
    this.#db
      .delete(invitations)
      .where(eq(invitations.userId, this.get(userId).id))
      .run()
    this.#invitedUntil.delete(userId)
  }

  /** Uses an invitation up. Undefined if it is unknown, used or expired. */
  async accept(token: string, deviceName: string): Promise<Credential | undefined> {
    const hash = await hashSecret(token)
    return this.#db.transaction(() => {
      const [invitation] = this.#db.delete(invitations).where(eq(invitations.hash, hash)).returning().all()
      if (!invitation || invitation.expiresAt < Date.now()) return undefined
      const { userId } = invitation
      this.#readInvitations()
      return this.#addCredential({
        userId,
        kind: 'device',
        name: deviceName,
        hash: null,
        trusted: false,
        cloudNotice: false,
      })
    })
  }

  #addCredential(fields: Omit<Credential, 'id' | 'createdAt' | 'usedAt'>): Credential {
    const own = this.credentialsOf(this.get(fields.userId).id).filter(({ kind }) => kind === fields.kind)
    if (own.length >= MAX_CREDENTIALS)
      throw new Fault('conflict', `One person may have ${MAX_CREDENTIALS} ${fields.kind}s. Remove one first.`, {
        problem: 'too_many_credentials',
        values: { count: MAX_CREDENTIALS },
      })
    const credential = { ...fields, id: newId(`${fields.kind}_`), createdAt: Date.now(), usedAt: null }
    this.#db.insert(credentials).values(credential).run()
    this.#credentials.set(credential.id, credential)
    this.#byHash.set(credential.hash, credential)
    return credential
  }

  #refuseLastOwner(user: User): void {
    if (user.owner && !this.all.some((other) => other.owner && other !== user))
      throw new Fault('conflict', `${user.name} is the only owner. Make somebody else one first.`, {
        problem: 'last_owner',
      })
  }

  #refuseTakenName(name: string, except?: string): void {
    if (this.all.some((user) => user.id !== except && user.name.toLowerCase() === name.toLowerCase()))
      throw new Fault('conflict', `There is already a person named ${name}.`, { param: 'name', problem: 'name_taken' })
  }

  #read(): void {
    const rows = this.#db.select().from(users).all()
    this.#users = new Map(rows.map((row) => [row.id, Object.assign(this.find(row.id) ?? {}, row)]))
    const all = this.#db.select().from(credentials).all()
    this.#credentials = new Map(all.map((each) => [each.id, each]))
    this.#byHash = new Map(all.map((each) => [each.hash, each]))
    this.#readInvitations()
  }

  #readInvitations(): void {
    const all = this.#db.select().from(invitations).orderBy(invitations.expiresAt).all()
    this.#invitedUntil = new Map(all.map(({ userId, expiresAt }) => [userId, expiresAt]))
  }
}
