export interface ServeFlags {
  config?: string
  listen?: string
}

export interface DaemonFlags {
  config?: string
  gateway?: string
  token?: string
}
