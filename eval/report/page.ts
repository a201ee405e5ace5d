import { html, raw } from 'hono/html'
import type { Run, Trial } from '../measurement.ts'
import { passed, type Summary } from '../summary.ts'
import { boxPlot, funnel } from './charts.ts'
import { questionText } from './csv.ts'
import { STYLE } from './style.ts'
import { describeSuite, remarksOn, scoreTable, splitTables, type Table, timingTable, troubleTables } from './tables.ts'

const MAX_HEADING_LENGTH = 160

const tableOf = ({ title, rows }: Table, { runs }: Summary) => html`<div class="card"><table>
  <thead><tr><th>${title}</th>${runs.map(({ label }) => html`<th>${label}</th>`)}</tr></thead>
  <tbody>${rows.map(
    ([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  )}</tbody>
</table></div>`

function failure(trial: Trial) {
  const { question, reply, grade } = trial
  const { expect } = question
  const expected = expect === 'any' ? ['any call'] : expect.map((c) => `${c.name} ${JSON.stringify(c.arguments)}`)
  const asked = questionText(trial)
  const facts = Object.entries({
    Question: asked.length > MAX_HEADING_LENGTH && asked,
    Problem: grade.detail,
    Expected: expected.join('\n') || 'an answer without a call',
    Calls: reply.calls.map((call) => `${call.name} ${call.arguments}`).join('\n'),
    Text: reply.text.trim(),
    'Raw reply': reply.raw.trim(),
  })
  return html`<details>
    <summary><mark>${grade.outcome}</mark> ${asked.slice(0, MAX_HEADING_LENGTH)}
      <small>${question.id}, trial ${trial.number}</small></summary>
    <dl>${facts.map(([name, text]) => text && html`<dt>${name}</dt><dd><pre>${text}</pre></dd>`)}</dl>
  </details>`
}

function failuresOf({ label, trials }: Run) {
  const failed = trials.filter((trial) => !passed(trial))
  return html`<div class="card"><h3>${label}: ${failed.length} of ${trials.length}</h3>${failed.map(failure)}</div>`
}

/** One file that fetches nothing and runs nothing. `html` escapes all that models and suites wrote. */
export function pageReport(summary: Summary, runs: Run[]): string {
  const tables = (...all: Table[]) => all.map((table) => tableOf(table, summary))
  const fields = Object.entries(summary.fields).map(([name, value]) => `${name} ${JSON.stringify(value)}`)
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
  <title>Tool calls: ${summary.suite.name}</title>
  <style>${raw(STYLE)}</style>
</head>
<body>
  <h1>Tool calls: ${summary.suite.name}</h1>
  <p>${describeSuite(summary)} Sent with ${fields.join(', ') || "the engine's defaults"}.</p>

  <h2>From a call to the right values</h2>
  <p>Of the questions that need a tool, the share that got through each stage. Restraint is the share of the other
    questions that got an answer without a call. Thin lines and ranges are 95% confidence intervals.</p>
  ${summary.runs.map(funnel)}
  ${tables(scoreTable(summary))}
  <ul>${remarksOn(summary).map((remark) => html`<li>${remark}</li>`)}</ul>

  <h2>Where it goes wrong</h2>
  ${tables(...splitTables(summary), ...troubleTables(summary))}

  <h2>Latency</h2>
  <p>Time to the whole reply: the median, the middle half and the full range, without errors and the first request.</p>
  ${boxPlot(summary)}
  ${tables(timingTable(summary))}

  <h2>Failures</h2>
  ${runs.map(failuresOf)}
</body>
</html>
`.toString()
}
