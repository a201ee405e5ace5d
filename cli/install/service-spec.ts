export type Role = 'up' | 'gateway' | 'daemon'

/** What a service runs. All of it is readable in the service's file, so it holds no secret. */
export interface ServiceSpec {
  role: Role
  command: string[]
  folder: string
  env: Record<string, string>
}

export interface ServiceManager {
  file(role: Role): string
  render(spec: ServiceSpec): string
  /** Loads the file, and starts or restarts the service. Returns what the owner should know. */
  start(role: Role): Promise<string>
  stop(role: Role): void
}

/** Longer than a gateway and then a daemon take to drain. */
export const STOP_SECONDS = 60

/** `up` greets with the owner's key, which must not reach a log. Its warnings go to standard error. */
export const logsOutput = (role: Role) => role !== 'up'
