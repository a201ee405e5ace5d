// An `import` reads every export of a module, and for node:http that loads undici, which the daemon has no use for.
const http = process.getBuiltinModule('node:http')
const https = process.getBuiltinModule('node:https')

export type Transport = typeof http | typeof https

export const transportFor = ({ protocol }: URL): Transport => (protocol === 'https:' ? https : http)
