import type { Context, Next } from 'hono'
import { LRUCache } from 'lru-cache'
import { Fault } from '../../../shared/faults.ts'
import { hashSecret } from '../../../shared/secrets.ts'
import type { Caller, Credential, People } from '../../state/people.ts'
import type { AppEnv } from '../http/env.ts'
import { clientAddress } from '../http/origin.ts'
import { DeviceCookie } from './cookie.ts'
import { Throttle } from './throttle.ts'

const END_USER = /^[\w.@+-]{1,128}$/

const bearerOf = (c: Context) => /^bearer +(\S+)/i.exec(c.req.header('authorization') ?? '')?.[1]

/** Tells who is asking. A key opens inference, a signed-in browser the web app too, and the admin key only the admin API. */
export class Authenticator {
  readonly cookie: DeviceCookie
  /** While one of these two holds, even a right guess is refused. */
  readonly wrongLinks = new Throttle()
  readonly #wrongAdminKeys = new Throttle()
  /** Keys can't be guessed, so one app with an old key must not lock out the rest of the house. */
  readonly #wrongKeys = new Throttle()
  readonly #people: People
  readonly #adminHash: Promise<string>
  /** Hashing goes through another thread, which costs more than the rest of the check. */
  readonly #hashes = new LRUCache<string, string>({ max: 1000 })

  constructor(people: People, adminKey: string) {
    this.#people = people
    this.#adminHash = hashSecret(adminKey)
    this.cookie = new DeviceCookie(adminKey)
  }

  /** By key, or else by cookie. */
  async authenticate(c: Context<AppEnv>, keyInPath?: string): Promise<Caller> {
    // Claude Code may send both headers, and one of them may be meant for another service.
    const keys = (keyInPath ? [keyInPath] : [bearerOf(c), c.req.header('x-api-key')]).filter((key) => key !== undefined)
    if (!keys.length) return this.#signedIn(c, 'Send your key as "Authorization: Bearer KEY" or in x-api-key.')
    for (const key of keys) {
      const hash = this.#hashes.get(key) ?? (await hashSecret(key))
      const credential = this.#people.keyWithHash(hash)
      if (!credential) continue
      this.#hashes.set(key, hash)
      return this.#callerOf(credential, credential.trusted ? endUserOf(c) : undefined)
    }
    throw this.#wrongKeys.failed(clientAddress(c), new Fault('unauthorized'))
  }

  readonly anyone = async (c: Context<AppEnv>, next: Next) => {
    c.set('caller', await this.authenticate(c))
    await next()
  }

  readonly member = async (c: Context<AppEnv>, next: Next) => {
    c.set('caller', await this.#signedIn(c, 'This browser is not signed in.'))
    await next()
  }

  readonly owner = async (c: Context<AppEnv>, next: Next) => {
    const key = bearerOf(c)
    if (key) {
      const address = clientAddress(c)
      const isRight = (await hashSecret(key)) === (await this.#adminHash)
      if (!isRight) throw this.#wrongAdminKeys.failed(address, new Fault('unauthorized', 'That is not the admin key.'))
      this.#wrongAdminKeys.check(address)
    } else {
      const { user, credential } = await this.#signedIn(c, "This needs the admin key or an owner's sign-in.")
      if (!user.owner) throw new Fault('forbidden', 'Only an owner may do that.')
      c.set('ownersDevice', credential)
    }
    c.set('isOwner', true)
    await next()
  }

  async #signedIn(c: Context<AppEnv>, otherwise: string): Promise<Caller> {
    const device = this.#people.credential((await this.cookie.read(c)) ?? '')
    if (device?.kind !== 'device') throw new Fault('unauthorized', otherwise)
    return this.#callerOf(device)
  }

  #callerOf(credential: Credential, endUser?: string): Caller {
    const { userId } = credential
    this.#people.noteUse(credential)
    return { user: this.#people.get(userId), credential, identity: endUser ? `${userId}/${endUser}` : userId }
  }
}

function endUserOf(c: Context): string | undefined {
  const name = c.req.header('x-hearthgate-user') || c.req.header('x-openwebui-user-id')
  if (name && !END_USER.test(name))
    throw new Fault('bad_request', 'Name the end user with up to 128 letters, digits and . @ + - _')
  return name
}
