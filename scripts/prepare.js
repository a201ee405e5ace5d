// npm runs this when it packs, or installs from a git URL. With --global it leaves out what a build needs.
import { existsSync } from 'node:fs'

if (process.env.npm_config_global === 'true' && !existsSync('node_modules/esbuild')) {
  console.error(
    'hearthgate: npm can\'t build a global install. Pack it first: npm install -g "./$(npm pack --silent URL)"',
  )
  process.exit(1)
}
await import('./build.js')
