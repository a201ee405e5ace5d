#!/usr/bin/env node
const [major, minor] = process.versions.node.split('.').map(Number)
if (major < 22 || (major === 22 && minor < 19)) {
  console.error(`hearthgate needs Node 22.19 or later, and this is ${process.versions.node}: see https://nodejs.org`)
  process.exit(1)
}
process.getBuiltinModule('node:module').enableCompileCache()
import('../dist/node/main.js')
