import { type Answer, awaitedBy, passedOver } from '../../shared/api/conversations.ts'
import { routeLabel, waitingLabel } from '../../shared/wording.ts'
import { t } from '../language.ts'
import { Markdown } from '../markdown/markdown.tsx'
import { Icon, IconButton } from '../ui/icon.tsx'
import { copy } from '../ui/toast.tsx'
import { earlyEndOf, failureOf } from './endings.ts'
import { ReadingBar } from './reading-bar.tsx'
import { SourcesView } from './sources.tsx'
import { mayChange, noticing, submit } from './state/changes.ts'
import { ReceiptView, StepView, WaitingCall } from './tool-work.tsx'
import { Versions } from './versions.tsx'

function RouteLabel({ answer: { model, report = {} } }: { answer: Answer }) {
  const label = routeLabel(t, report)
  if (!label) return null
  const sentTo = report.sentTo && t('route.sentTo', { providers: report.sentTo.join(', ') })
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
  const { text, reasoning, steps, status, report, end } = isLast ? answer : passedOver(answer)
  const asking = isLast && awaitedBy(answer)
  const [failure, earlyEnd] = [failureOf(answer), earlyEndOf(answer)]
  const act = (action: 'retry' | 'continue') => mayChange.value && noticing(() => submit({ action, position }))
  const retry = () => (!steps.length || answer.request || confirm(t('answer.mayRunAgain'))) && act('retry')
  return (
    <article class="answer" aria-label={t('answer.label')} aria-busy={!end}>
      {reasoning && (
        <details class="step">
          <summary>{t(end || text ? 'answer.thoughts' : 'answer.thinking')}</summary>
          <pre class="thoughts" tabIndex={0}>
            {reasoning.trim()}
          </pre>
        </details>
      )}
      {(asking ? steps.filter(({ approvalId }) => !approvalId) : steps).map((step, index) => (
        <StepView key={index} step={step} isLive={!end} />
      ))}
      {text && <Markdown text={text} />}
      {report && <SourcesView {...report} />}
      {report && <ReceiptView receipt={report} isLive={!end} />}
      {asking && <WaitingCall key={asking} id={asking} onContinue={() => act('continue')} />}
      {!end && (status || !(text || reasoning)) && <p class="waiting">{waitingLabel(t, status)}</p>}
      {!end && status?.state === 'working' && status.readingMs && <ReadingBar ms={status.readingMs} />}
      {failure && <p class="error">{failure}</p>}
      {!!report?.shed && <p class="muted">{t('answer.shed')}</p>}
      <footer>
        <RouteLabel answer={answer} />
        {earlyEnd && <span class="muted">{earlyEnd}</span>}
        {end && text && <IconButton icon="copy" label={t('answer.copy')} onClick={() => copy(text)} />}
        {end && isLast && <IconButton icon="retry" label={t('common.tryAgain')} onClick={retry} />}
        <Versions entry={answer} position={position} />
        {end && isLast && !asking && text && end !== 'stop' && (
          <button type="button" onClick={() => act('continue')}>
            {t('answer.continue')}
          </button>
        )}
      </footer>
    </article>
  )
}
