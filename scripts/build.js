// Builds dist/: the CLI for Node, the Worker, and the web app that both serve.
import { rmSync } from 'node:fs'
import { build } from 'esbuild'
import { buildWeb } from './build-web.js'

const common = { bundle: true, format: 'esm', target: 'es2024', loader: { '.sql': 'text' }, logLevel: 'warning' }

rmSync('dist', { recursive: true, force: true })
await Promise.all([
  build({
    ...common,
    entryPoints: ['cli/main.ts'],
    outdir: 'dist/node',
    platform: 'node',
    // Each command loads only its own chunks, which keeps `--help` quick and the daemon small.
    splitting: true,
    minifyWhitespace: true,
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  }),
  build({
    ...common,
    entryPoints: ['gateway/runtime/worker/index.ts'],
    outfile: 'dist/worker.js',
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:workers'],
    minify: true,
  }),
  buildWeb('dist/web'),
])
