// Makes the guard's table of Han variants from OpenCC's dictionaries (Apache-2.0), which are too large to ship.
import { existsSync, writeFileSync } from 'node:fs'

const FILE = 'gateway/guard/repair/han-variants.generated.json'

export async function buildHanVariants() {
  if (existsSync(FILE)) return
  const { Converter } = await import('opencc-js')
  const [traditional, simplified] = [Converter({ from: 'jp', to: 't' }), Converter({ from: 't', to: 'cn' })]
  const table = { from: '', to: '' }
  for (let code = 0x3400; code <= 0x9fff; code++) {
    const char = String.fromCharCode(code)
    const folded = simplified(traditional(char))
    if (folded === char || folded.length !== 1) continue
    table.from += char
    table.to += folded
  }
  writeFileSync(FILE, JSON.stringify(table))
}
