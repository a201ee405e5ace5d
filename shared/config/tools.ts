/** Top-level keys. */
export const gatewayToolKeys = {}

/** Keys of `daemon:`. */
export const daemonToolKeys = {}
