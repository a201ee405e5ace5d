import { type Answer, awaitedBy, passedOver } from '../../shared/api/conversations.ts'
import { routeLabel, waitingLabel } from '../../shared/wording.ts'
import { Icon, IconButton } from '../ui/icon.tsx'
import { copy, reporting } from '../ui/toast.tsx'
import { Markdown } from './markdown.tsx'
import { ReadingBar } from './reading-bar.tsx'
import { SourcesView } from './sources.tsx'
import { submit } from './store.ts'
import { ReceiptView, StepView, WaitingCall } from './tool-work.tsx'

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
  const { text, reasoning, steps, status, report, end, error } = isLast ? answer : passedOver(answer)
  const asking = isLast && awaitedBy(answer)
  const act = reporting((action: 'retry' | 'continue') => submit({ action, position }))
  const retry = () =>
    (!steps.length || answer.request || confirm('This answer used tools, which may run again. Go ahead?')) &&
    act('retry')
  return (
    <article class="answer" aria-label="Answer" aria-busy={!end}>
      {reasoning && (
        <details class="step">
          <summary>{end || text ? 'Thoughts' : 'Thinking…'}</summary>
          <pre class="thoughts">{reasoning.trim()}</pre>
        </details>
      )}
      {(asking ? steps.filter(({ approvalId }) => !approvalId) : steps).map((step, index) => (
        <StepView key={index} step={step} isLive={!end} />
      ))}
      {text && <Markdown text={text} growing={!end} />}
      {report && <SourcesView {...report} />}
      {report && <ReceiptView receipt={report} isLive={!end} />}
      {asking && <WaitingCall key={asking} id={asking} onContinue={() => act('continue')} />}
      {!end && (status || !(text || reasoning)) && <p class="waiting">{waitingLabel(status)}</p>}
      {!end && status?.state === 'working' && status.readingMs && <ReadingBar ms={status.readingMs} />}
      {error && <p class="error">{error}</p>}
      {!!report?.shed && <p class="muted">This chat is long, so the model did not see all of it.</p>}
      <footer>
        <RouteLabel answer={answer} />
        {(end === 'stopped' || end === 'length') && (
          <span class="muted">{end === 'stopped' ? 'Stopped' : 'Cut off'}</span>
        )}
        {end && text && <IconButton icon="copy" label="Copy the answer" onClick={() => copy(text)} />}
        {end && isLast && <IconButton icon="retry" label="Try again" onClick={retry} />}
        {end && isLast && !asking && text && end !== 'stop' && (
          <button type="button" onClick={() => act('continue')}>
            Continue
          </button>
        )}
      </footer>
    </article>
  )
}
