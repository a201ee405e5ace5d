import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Measurement, type Run } from '../../eval/measurement.ts'
import type { EvalPlan } from '../../eval/plan.ts'
import { csvReport } from '../../eval/report/csv.ts'
import { pageReport } from '../../eval/report/page.ts'
import { textReport } from '../../eval/report/text.ts'
import { summarise } from '../../eval/summary.ts'
import { Fault } from '../../shared/faults.ts'
import { readFlags } from '../flags.ts'
import { startProgress } from '../progress.ts'
import { printable } from '../terminal.ts'
import { evalFlags, planOf } from './flags.ts'

const INTERRUPTED = 130

export async function runEval(given: unknown): Promise<void> {
  const flags = readFlags(evalFlags, given)
  const plan = planOf(flags)
  try {
    mkdirSync(flags.out, { recursive: true })
    const measurement = new Measurement(plan, flags.out)
    try {
      await measure(measurement, plan, flags.out)
    } finally {
      report(plan, measurement.runs(), flags)
    }
  } catch (error) {
    // Most often results.csv is open in Excel, which locks it.
    const { syscall, message } = error as NodeJS.ErrnoException
    throw syscall ? new Fault('setup', `--out: ${message}. Mend that, and run the same command again.`) : error
  }
}

async function measure(measurement: Measurement, { suite, trials, setups }: EvalPlan, folder: string): Promise<void> {
  const total = suite.questions.length * trials * setups.length
  const done = total - measurement.missing
  if (done) console.error(printable(`Resuming: ${done} of ${total} replies are in ${folder} already.`))
  const stop = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort())
  const progress = startProgress(total, done, 'waiting for the first reply')
  try {
    await measurement.complete(stop.signal, progress.advance)
  } catch (error) {
    if (!stop.signal.aborted) throw error
    process.exitCode = INTERRUPTED
  } finally {
    progress.end()
  }
}

function report(plan: EvalPlan, runs: Run[], { out, json }: { out: string; json?: boolean }): void {
  if (!runs.length) return
  const summary = summarise(plan, runs)
  // The first run's figures are also at the top, where a script that measures one model looks for them.
  const asJson = JSON.stringify({ ...summary.runs[0], ...summary }, null, 2)
  console.log(printable(json ? asJson : `${textReport(summary)}\n`))
  const files = { 'report.html': pageReport(summary, runs), 'summary.json': asJson, 'results.csv': csvReport(runs) }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(out, name), text)
  console.error(printable(`Wrote ${Object.keys(files).join(', ')} in ${out}.`))
}
