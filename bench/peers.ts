import { LOADS, streaming } from './loads.ts'
import { rounded, sideBySide } from './measure.ts'
import { startDirect, startHearthgate, startPortkey } from './targets.ts'

export async function peers() {
  const direct = await startDirect()
  const both = [await startHearthgate(direct), await startPortkey(direct)]
  const rows = {}
  const row = (ours, theirs) => ({ hearthgate: rounded(ours), Portkey: rounded(theirs), ratio: rounded(ours / theirs) })
  for (const [name, load] of Object.entries(LOADS)) {
    const [ours, theirs] = await sideBySide(both, load)
    rows[`CPU ms: ${name}`] = row(ours.cpuMs, theirs.cpuMs)
  }
  const [bare, ours, theirs] = await sideBySide([direct, ...both], {
    body: streaming(2, 5),
    clients: 1,
    requests: 100,
    expect: '[DONE]',
  })
  rows['ms added to the first token'] = row(ours.firstMs - bare.firstMs, theirs.firstMs - bare.firstMs)
  await Promise.all([direct, ...both].map(({ stop }) => stop()))
  return rows
}
