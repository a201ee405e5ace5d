import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { build } from 'esbuild'

/** As JSON, each message would also be exported by its name, which makes the files half as large again. */
const messagesAsOneObject = {
  name: 'messages',
  setup: ({ onLoad }) =>
    onLoad({ filter: /messages.*\.json$/ }, ({ path }) => ({
      contents: `export default ${readFileSync(path, 'utf8')}`,
    })),
}

export async function buildWeb(outdir) {
  const { metafile } = await build({
    entryPoints: { app: 'web/main.tsx', style: 'web/style/index.css' },
    outdir: `${outdir}/assets`,
    entryNames: '[name]-[hash]',
    loader: { '.woff2': 'file' },
    plugins: [messagesAsOneObject],
    charset: 'utf8',
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    format: 'esm',
    // A grandparent's phone may be some years old.
    target: ['safari16.4', 'chrome110', 'firefox115'],
    logLevel: 'warning',
  })
  const built = (source) =>
    `/assets/${basename(Object.keys(metafile.outputs).find((file) => metafile.outputs[file].entryPoint === source))}`
  cpSync('web/public', outdir, { recursive: true })
  const page = readFileSync('web/index.html', 'utf8')
    .replace('./main.tsx', built('web/main.tsx'))
    .replace('./style/index.css', built('web/style/index.css'))
  writeFileSync(`${outdir}/index.html`, page)
}
