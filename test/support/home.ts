// Runs the built product (`npm run build` first) as real processes on loopback, in a scratch folder.
//
//   const home = await startHome({ runtime, cloud: true, config: { budget: { firstToken: '1s' } } })
//   home.engine.on('hello', 'Hi.')
//   await home.user.ask('hello')
//   await home.stop()
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Client } from './client.ts'
import { CLOUD_MODEL, Engine, type EngineOptions, startEngine } from './engine.ts'
import { freePort, startProxy, type TcpProxy } from './network.ts'
import { BIN, type Env, Part, run } from './part.ts'
import { launchGateway, type Runtime, writeConfig } from './runtimes.ts'
import { waitFor } from './wait.ts'

export { RUNTIMES } from './runtimes.ts'

const ADMIN_KEY = 'hga_test-admin-key-of-a-scratch-gateway'
const CLOUD_KEY = 'sk-test-key-of-the-scripted-cloud'

export interface HostOptions {
  /** A running engine, or the options of a new one. For a real engine, give `daemon.engines`. */
  engine?: Engine | EngineOptions
  slots?: number
  /** Keys of `daemon:`. */
  daemon?: { engines?: object[]; [key: string]: unknown }
  /** Sends the tunnel through `host.proxy`. */
  proxy?: boolean
  /** For the product's processes. */
  env?: Env
}

export interface HomeOptions extends HostOptions {
  runtime?: Runtime
  /** The gateway's config. Its `cloud` keys are laid over those of the scripted cloud. */
  config?: Record<string, unknown>
  cloud?: boolean | Engine
  /** False starts only the gateway. */
  host?: boolean
  /** Goes before the gateway's command, such as a shell that sets a limit. */
  wrapper?: string[]
  /** In place of the product's wrangler.toml. */
  wranglerConfig?: string
}

export interface Host {
  id: string
  token: string
  daemon: Part
  engine: Engine
  proxy?: TcpProxy
  dataDir: string
  configFile: string
  /** Waits until the gateway sees it connected, with an engine that is up if it has any. */
  online(): Promise<unknown>
  offline(): Promise<unknown>
}

const NO_LIMITS = { requestsPerMinute: 1_000_000, concurrent: 1000 }

export class Home {
  readonly folder = mkdtempSync(join(tmpdir(), 'hearthgate-test-'))
  readonly dataDir = join(this.folder, 'gateway')

  readonly configFile = join(this.folder, 'gateway.yaml')
  readonly url: string
  readonly runtime: Runtime
  readonly admin: Client
  readonly gateway: Part
  /** Read again at each start of the gateway. */
  config: Record<string, unknown> = {}
  /** The first user, who has no limits to speak of, and the first host with its parts. */
  user: Client
  host: Host
  daemon: Part
  engine: Engine
  cloud?: Engine
  readonly #env: Env
  readonly #parts: Part[] = []
  readonly #servers: (Engine | TcpProxy)[] = []

  constructor(port: number, { runtime = 'node', env, wrapper = [], wranglerConfig }: HomeOptions) {
    this.url = `http://127.0.0.1:${port}`
    this.runtime = runtime
    this.admin = new Client(this.url, env?.HEARTHGATE_ADMIN_KEY ?? ADMIN_KEY)
    this.#env = { HOME: this.folder, ...env }
    const { folder, dataDir, configFile } = this
    this.gateway = this.#part(
      async () => {
        const { config } = this
        writeConfig(configFile, { listen: `127.0.0.1:${port}`, dataDir, ...config })
        const variables = { HEARTHGATE_ADMIN_KEY: ADMIN_KEY, ...env }
        const settings = { port, folder, dataDir, configFile, config, env: variables, wranglerConfig }
        const launch = await launchGateway(runtime, settings)
        return { ...launch, command: [...wrapper, ...launch.command] }
      },
      async () => (await fetch(`${this.url}/healthz`, { signal: AbortSignal.timeout(5000) })).ok,
    )
  }

  /** All that the gateway and the daemons have printed. */
  get log(): string {
    return this.#parts.map((part) => part.log).join('')
  }

  /** `fields` go to the admin API. Give `requestsPerMinute: undefined` and the like for the product's defaults. */
  async addUser(name: string, fields: object = {}): Promise<Client> {
    const { id, key } = await this.admin.json('POST', '/admin/api/users', { name, ...NO_LIMITS, ...fields })
    return new Client(this.url, key, id)
  }

  async addHost(name: string, options: HostOptions = {}): Promise<Host> {
    const { id, token } = await this.admin.json('POST', '/admin/api/hosts', { name })
    const engine = await this.adopt(options.engine)
    const proxy = options.proxy ? await startProxy(Number(new URL(this.url).port)) : undefined
    if (proxy) this.#servers.push(proxy)
    const dataDir = join(this.folder, id)
    // Always named, or the daemon would look for the developer's own engines.
    const engines = options.daemon?.engines ?? [{ url: engine.url, slots: options.slots ?? 8 }]
    const settings = { gateway: proxy?.url ?? this.url, token, ...options.daemon, engines }
    const configFile = writeConfig(`${dataDir}.yaml`, { dataDir, daemon: settings })

    const view = async () => (await this.admin.json('GET', '/admin/api/hosts')).data.find((host) => host.id === id)
    let before: number | undefined
    const isUp = (host) => host.online && (!engines.length || host.engines.some(({ online }) => online))
    const daemon = this.#part(
      async () => {
        before = (await view().catch(() => {}))?.connectedAt
        const command = [process.execPath, BIN, 'daemon', '--config', configFile]
        return { command, cwd: this.folder, env: { ...this.#env, ...options.env } }
      },
      () => view().then((host) => host.connectedAt !== before && isUp(host)),
    )
    await daemon.start()
    const online = () => waitFor(`${name} to come online`, () => view().then(isUp), 60_000)
    const offline = () => waitFor(`${name} to go offline`, async () => !(await view()).online, 60_000)
    return { id, token, daemon, engine, proxy, dataDir, configFile, online, offline }
  }

  /** Runs `hearthgate ARGS` against this gateway, with the admin key in its environment. */
  cli(args: string[], { env, input }: { env?: Env; input?: string } = {}) {
    const command = [process.execPath, BIN, '--config', this.configFile, ...args]
    const variables = { HEARTHGATE_URL: this.url, HEARTHGATE_ADMIN_KEY: ADMIN_KEY, ...this.#env, ...env }
    return run({ command, cwd: this.folder, env: variables, input })
  }

  /** An engine that is started here is stopped here. */
  async adopt(given?: Engine | EngineOptions): Promise<Engine> {
    if (given instanceof Engine) return given
    const engine = await startEngine(given)
    this.#servers.push(engine)
    return engine
  }

  async stop(): Promise<void> {
    await Promise.all(this.#parts.map((part) => part.kill()))
    await Promise.all(this.#servers.map((server) => server.stop()))
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 })
  }

  #part(...settings: ConstructorParameters<typeof Part>): Part {
    const part = new Part(...settings)
    this.#parts.push(part)
    return part
  }
}

export async function startHome(options: HomeOptions = {}): Promise<Home> {
  const home = new Home(await freePort(), options)
  try {
    // A title's request would use up the replies that a test has scripted.
    home.config = { titles: false, ...options.config }
    if (options.cloud) {
      home.cloud = await home.adopt(options.cloud === true ? { models: [CLOUD_MODEL] } : options.cloud)
      const cloud = { baseUrl: `${home.cloud.url}/v1`, apiKey: CLOUD_KEY, model: CLOUD_MODEL }
      home.config.cloud = Object.assign(cloud, options.config?.cloud)
    }
    await home.gateway.start()
    home.user = await home.addUser('tester')
    if (options.host === false) return home
    home.host = await home.addHost('desk', options)
    return Object.assign(home, { daemon: home.host.daemon, engine: home.host.engine })
  } catch (error) {
    await home.stop()
    throw error
  }
}
