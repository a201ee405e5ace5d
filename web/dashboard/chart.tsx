import { useEffect, useRef } from 'preact/hooks'
import uPlot from 'uplot'
import { number, t } from '../language.ts'

const HEIGHT = 170

interface ChartProps {
  title: string
  /** Milliseconds. */
  times: number[]
  /** `colour` names a CSS variable. */
  series: { label: string; colour: string; values: (number | null)[] }[]
  format(value: number): string
}

const WHOLE_STEPS = Array.from({ length: 9 }, (_, power) => [1, 2, 5].map((each) => each * 10 ** power)).flat()
const DAY_MS = 86_400_000

const tickLabel = (at: number, stepMs: number) =>
  new Date(at).toLocaleString(t.locale, stepMs < DAY_MS ? { hour: 'numeric' } : { month: 'short', day: 'numeric' })

export function Chart({ title, times, series, format }: ChartProps) {
  const ref = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const holder = ref.current
    if (!holder) return
    const colourOf = (name: string) => () => getComputedStyle(holder).getPropertyValue(name)
    const axis = { stroke: colourOf('--muted'), ticks: { show: false }, grid: { stroke: colourOf('--line'), width: 1 } }
    const value = (_: uPlot, each: number | null) => (each === null ? '' : format(each))
    const plot = new uPlot(
      {
        width: holder.clientWidth,
        height: HEIGHT,
        ms: 1,
        cursor: { y: false, drag: { x: false } },
        scales: { y: { range: (_, __, highest) => [0, Math.max(4, (highest ?? 0) * 1.1)] } },
        axes: [
          {
            ...axis,
            grid: { show: false },
            size: 40,
            space: 70,
            values: (_, ticks, __, ___, stepMs) => ticks.map((at) => tickLabel(at, stepMs)),
          },
          { ...axis, size: 56, space: 36, incrs: WHOLE_STEPS, values: (_, ticks) => ticks.map(format) },
        ],
        series: [
          {},
          ...series.map(({ label, colour }) => ({
            label,
            value,
            stroke: colourOf(colour),
            width: 2,
            points: { show: true, size: 4, fill: colourOf(colour) },
          })),
        ],
      },
      [times, ...series.map(({ values }) => values)],
      holder,
    )
    const observer = new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: HEIGHT }))
    observer.observe(holder)
    return () => {
      observer.disconnect()
      plot.destroy()
    }
  }, [JSON.stringify([times, series])])
  return (
    <section class="card">
      <h2>{title}</h2>
      <div ref={ref} class="chart" role="img" aria-label={t('chart.label', { title })} />
    </section>
  )
}

export function Bars({
  title,
  rows,
  empty,
}: {
  title: string
  rows: { label: string; value: number }[]
  empty: string
}) {
  const sorted = [...rows].sort((a, b) => b.value - a.value)
  return (
    <section class="card">
      <h2>{title}</h2>
      {!rows.length && <p class="muted">{empty}</p>}
      <div class="bars" tabIndex={rows.length ? 0 : undefined}>
        {sorted.map(({ label, value }, index) => (
          <div key={index}>
            <span>{label}</span>
            <b>{number(value)}</b>
            <i style={{ width: `${(100 * value) / (sorted[0]?.value ?? 1)}%` }} />
          </div>
        ))}
      </div>
    </section>
  )
}
