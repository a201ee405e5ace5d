import type { Answer, ToolStep } from '../../shared/api/conversations.ts'
import { routeLabel, waitingLabel } from '../../shared/wording.ts'
import { ApprovalCard, indented } from '../approvals.tsx'
import { Icon, IconButton } from '../ui/icon.tsx'
import { copy, reporting } from '../ui/toast.tsx'
import { Markdown } from './markdown.tsx'
import { submit } from './store.ts'

function Step({ step: { tool, arguments: text, result, failed }, isLive }: { step: ToolStep; isLive: boolean }) {
  const state = result !== undefined ? (failed ? 'not done' : 'done') : isLive ? 'running…' : 'no result'
  return (
    <details class={failed ? 'step failed' : 'step'}>
      <summary>
        <code>{tool}</code> {state}
      </summary>
      <pre>{indented(text)}</pre>
      {result !== undefined && <pre>{result}</pre>}
    </details>
  )
}

function RouteLabel({ answer: { model, report = {} } }: { answer: Answer }) {
  const label = routeLabel(report)
  if (!label) return null
  const sentTo = report.sentTo && `Sent to ${report.sentTo.join(', ')}`
  return (
    <span
      class={`route ${report.reason ? 'cloud' : 'local'}`}
      title={[report.model ?? model, sentTo].filter(Boolean).join('. ')}
    >
      <Icon name={report.reason ? 'cloud' : 'home'} /> {label}
    </span>
  )
}

export function AnswerView({ answer, position, isLast }: { answer: Answer; position: number; isLast: boolean }) {
  const { text, reasoning, steps, status, report, end, error } = answer
  const asking = status?.state === 'approval' ? status : undefined
  const act = reporting((action: 'retry' | 'continue') => submit({ action, position }))
  const retry = () =>
    (!steps.length || confirm('This answer used tools, which may run again. Go ahead?')) && act('retry')
  return (
    <article class="answer" aria-label="Answer" aria-busy={!end}>
      {reasoning && (
        <details class="step">
          <summary>{end || text ? 'Thoughts' : 'Thinking…'}</summary>
          <pre class="thoughts">{reasoning.trim()}</pre>
        </details>
      )}
      {(asking ? steps.slice(0, -1) : steps).map((step, index) => (
        <Step key={index} step={step} isLive={!end} />
      ))}
      {text && <Markdown text={text} growing={!end} />}
      {asking && <ApprovalCard key={asking.id} id={asking.id} tool={asking.tool} text={asking.arguments} />}
      {!end && !asking && (status || !(text || reasoning)) && <p class="waiting">{waitingLabel(status)}</p>}
      {error && <p class="error">{error}</p>}
      {!!report?.shed && <p class="muted">This chat is long, so the model did not see all of it.</p>}
      <footer>
        <RouteLabel answer={answer} />
        {(end === 'stopped' || end === 'length') && (
          <span class="muted">{end === 'stopped' ? 'Stopped' : 'Cut off'}</span>
        )}
        {end && text && <IconButton icon="copy" label="Copy the answer" onClick={() => copy(text)} />}
        {end && isLast && <IconButton icon="retry" label="Try again" onClick={retry} />}
        {end && isLast && text && end !== 'stop' && (
          <button type="button" onClick={() => act('continue')}>
            Continue
          </button>
        )}
      </footer>
    </article>
  )
}
