import type { GatewayConfig } from '../../shared/config/schema.ts'
import { Fault } from '../../shared/faults.ts'
import { type Caller, Doors } from '../api/auth/authenticator.ts'
import { admit, release } from '../policies/meter/limits.ts'
import { People } from '../state/people.ts'
import type { Database } from '../state/store/database.ts'
import { Meters } from '../state/usage/counters.ts'

export type { Caller }

const untagged = (model: string) => model.replace(/:latest$/, '')

/** Who may do what, and how much of it. */
export class Access {
  readonly people: People
  readonly doors: Doors
  readonly meters: Meters
  readonly #config: GatewayConfig
  readonly #watched = new Set<{ caller: Caller; stop: AbortController }>()

  constructor(db: Database, config: GatewayConfig, adminKey: string) {
    this.#config = config
    this.people = new People(db, () => this.#endRevoked())
    this.doors = new Doors(this.people, adminKey)
    this.meters = new Meters(db)
  }

  mayUseModel({ user }: Caller, name: string): boolean {
    return user.models?.some((allowed) => untagged(allowed) === untagged(name)) ?? true
  }

  mayUseTools({ user }: Caller, server: string): boolean {
    return user.owner || user.tools.includes(server)
  }

  /** Throws if the caller is past a limit. `finish` must be called once. */
  admit(caller: Caller, kind: 'chat' | 'embed', estimate: number, stop: AbortController) {
    // The key may have been revoked while the body was on its way.
    if (!this.people.credential(caller.credentialId)) throw new Fault('unauthorized')
    const meter = this.meters.of(caller.identity)
    const headers = admit(caller.user, meter, kind, estimate)
    const unwatch = this.watch(caller, stop)
    this.meters.changed(meter)
    const finish = (tokens: number) => {
      unwatch()
      release(meter, kind, estimate, tokens)
      this.meters.changed(meter)
    }
    return { headers, finish }
  }

  /** Aborts `stop` if the caller's person, key or device is removed. Returns the way to stop watching. */
  watch(caller: Caller, stop: AbortController): () => void {
    const entry = { caller, stop }
    this.#watched.add(entry)
    return () => this.#watched.delete(entry)
  }

  cloudAllowance({ user, identity }: Caller): number {
    const { cloud } = this.#config
    if (!cloud || !user.cloud) return 0
    const own = user.cloudTokensPerDay - this.meters.of(identity).cloudTokens
    return Math.min(own, cloud.tokensPerDay - this.meters.cloudTokens)
  }

  flush(): void {
    this.meters.writer.now()
  }

  reload(): void {
    this.people.reload()
    this.meters.reload()
  }

  #endRevoked(): void {
    for (const { caller, stop } of this.#watched)
      if (!this.people.credential(caller.credentialId)) stop.abort(new Fault('unauthorized'))
  }
}
