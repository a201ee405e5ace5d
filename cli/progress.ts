import { printable } from './terminal.ts'

const BAR_WIDTH = 24

/** A bar on standard error. In a log it is a line at each tenth. */
export function startProgress(total: number, doneBefore: number, opening: string) {
  const { stderr } = process
  const started = Date.now()
  let done = doneBefore

  function draw(note: string): void {
    const bar = '█'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '░')
    const line = printable(`${bar} ${done}/${total}  ${note}`)
    stderr.write(stderr.isTTY ? `\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K` : `${line}\n`)
  }

  function advance(label: string): void {
    done++
    const tenth = (count: number) => Math.floor((10 * count) / total)
    if (!stderr.isTTY && tenth(done) === tenth(done - 1)) return
    const secondsLeft = Math.ceil(((Date.now() - started) / 1000 / (done - doneBefore)) * (total - done))
    draw(`${secondsLeft < 100 ? `${secondsLeft} s` : `${Math.round(secondsLeft / 60)} min`} left  ${label}`)
  }

  if (done < total) draw(opening)
  return { advance, end: () => stderr.isTTY && stderr.write('\r\x1b[K') }
}
