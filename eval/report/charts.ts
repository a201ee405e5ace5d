// Charts made of plain elements, so that they reflow on a phone and need no script.
import { html } from 'hono/html'
import { STAGES } from '../grade.ts'
import type { Rate } from '../statistics.ts'
import type { RunSummary, Summary } from '../summary.ts'
import { describeRate, STAGE_NAMES, seconds } from './tables.ts'

const TICKS = 4

const span = (from: number, to: number) => `left:${(from * 100).toFixed(2)}%;width:${((to - from) * 100).toFixed(2)}%`

function bar(name: string, rate: Rate, kind: string) {
  const marks = html`<i class="bar ${kind}" style="${span(0, rate.count / rate.of)}"></i>
    <i class="whisker" style="${span(rate.low, rate.high)}"></i>`
  return html`<span>${name}</span><span class="track">${rate.of ? marks : ''}</span>
    <span class="figure">${describeRate(rate)}</span>`
}

export const funnel = ({ label, rates, side }: RunSummary) => html`<figure>
  <figcaption>${label}</figcaption>
  <div class="chart">
    ${STAGES.map((stage) => bar(STAGE_NAMES[stage], rates[stage], side))}
    ${bar('Restraint', rates.restraint, 'restraint')}
  </div>
</figure>`

/** The smallest step of 1, 2 or 5 times a power of ten whose ticks reach `longest`. */
function tickStep(longest: number): number {
  const least = Math.max(1, longest / TICKS)
  const power = 10 ** Math.floor(Math.log10(least))
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10)
}

export function boxPlot({ runs }: Summary) {
  const step = tickStep(Math.max(...runs.map(({ latencyMs }) => latencyMs?.max ?? 0)))
  const between = (from: number, to: number) => span(from / (step * TICKS), to / (step * TICKS))
  const box = ({ label, side, latencyMs: ms }: RunSummary) => {
    const marks =
      ms &&
      html`<i class="whisker" style="${between(ms.min, ms.max)}"></i>
        <i class="bar ${side}" style="${between(ms.q1, ms.q3)}"></i>
        <i class="median" style="${between(ms.median, ms.median)}"></i>`
    const figure = ms ? `${seconds(ms.median)} (${seconds(ms.min)} to ${seconds(ms.max)})` : 'too few replies'
    return html`<span>${label}</span><span class="track ruled">${marks}</span><span class="figure">${figure}</span>`
  }
  const ticks = Array.from({ length: TICKS + 1 }, (_, index) => html`<b>${seconds(index * step)}</b>`)
  return html`<figure><div class="chart">${runs.map(box)}<span></span><span class="axis">${ticks}</span></div></figure>`
}
