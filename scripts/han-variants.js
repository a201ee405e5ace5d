// Makes the guard's table of Han variants from OpenCC's dictionaries (Apache-2.0), which are too large to ship.
import { statSync, writeFileSync } from 'node:fs'

const FILE = 'gateway/policies/guard/repair/han-variants.generated.json'
/** Common Japanese forms that the dictionaries don't lead to their simplified ones. */
const MISSED = new Map(
  '渋涩 郷乡 戸户 挙举 氷冰 舗铺 鉱矿 姫姬 窓窗 衛卫 潟泻 栃枥'.split(' ').map((pair) => [...pair]),
)

export async function buildHanVariants() {
  if (statSync(FILE, { throwIfNoEntry: false })?.mtimeMs > statSync(new URL(import.meta.url)).mtimeMs) return
  const { Converter } = await import('opencc-js')
  const [traditional, simplified] = [Converter({ from: 'jp', to: 't' }), Converter({ from: 't', to: 'cn' })]
  const table = { from: '', to: '' }
  for (let code = 0x3400; code <= 0x9fff; code++) {
    const char = String.fromCharCode(code)
    const folded = MISSED.get(char) ?? simplified(traditional(char))
    if (folded === char || folded.length !== 1) continue
    table.from += char
    table.to += folded
  }
  writeFileSync(FILE, JSON.stringify(table))
}
