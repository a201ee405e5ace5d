// Builds dist/: the CLI for Node, the Worker, and the web app that both serve.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { build, transform } from 'esbuild'
import { buildWeb } from './build-web.js'
import { buildHanVariants } from './han-variants.js'

const common = { bundle: true, format: 'esm', target: 'es2024', loader: { '.sql': 'text' }, logLevel: 'warning' }

/** What Node starts as a process or a thread, by its name in dist/node/. */
const NODE_ENTRIES = {
  main: 'cli/main.ts',
  'document-reader': 'daemon/documents/child.ts',
  'document-watchdog': 'daemon/documents/watchdog.ts',
  'library-thread': 'daemon/libraries/thread/index.ts',
}

rmSync('dist', { recursive: true, force: true })
await buildHanVariants()
await Promise.all([
  build({
    ...common,
    entryPoints: NODE_ENTRIES,
    outdir: 'dist/node',
    platform: 'node',
    // Each command loads only its own chunks, which keeps `--help` quick and the daemon small.
    splitting: true,
    minifyWhitespace: true,
    minifySyntax: true,
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  }),
  build({
    ...common,
    entryPoints: ['gateway/runtime/worker/index.ts'],
    outfile: 'dist/worker.js',
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:workers'],
    minify: true,
    // With them, esbuild runs zod's modules out of order in a single file that has dynamic imports.
    ignoreAnnotations: true,
  }),
  buildWeb('dist/web'),
])

// The document reader's pdf.js comes from unpdf, which lacks these character maps.
cpSync('node_modules/pdfjs-dist/cmaps', 'dist/node/cmaps', { recursive: true })

// Node serves these copies. Cloudflare compresses by itself, and takes its headers from a file.
for (const name of readdirSync('dist/web', { recursive: true }).filter((name) => /\.(js|css|html|svg)$/.test(name)))
  writeFileSync(`dist/web/${name}.gz`, gzipSync(readFileSync(`dist/web/${name}`), { level: 9 }))
writeFileSync('dist/web/.assetsignore', '*.gz\n')
// npm also runs this on a Node too old to import TypeScript.
const { code } = await transform(readFileSync('gateway/api/http/page-headers.ts'), { loader: 'ts' })
const { IMMUTABLE, PAGE_HEADERS } = await import(`data:text/javascript,${encodeURIComponent(code)}`)
const rule = (path, fields) =>
  [path, ...Object.entries(fields).map(([name, value]) => `  ${name}: ${value}`)].join('\n')
writeFileSync(
  'dist/web/_headers',
  `${rule('/*', PAGE_HEADERS)}\n${rule('/assets/*', { 'cache-control': IMMUTABLE })}\n`,
)
