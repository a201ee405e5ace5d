import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import { awaitedBy, type Entry } from '../../shared/api/conversations.ts'
import { receiptLine } from '../../shared/receipt.ts'
import { waitingLabel } from '../../shared/wording.ts'
import { t } from '../language.ts'
import { AnswerView } from './answer.tsx'
import { failureOf } from './endings.ts'
import { QuestionView } from './question.tsx'
import { entries } from './state/conversation.ts'

const SHOWN_AT_A_TIME = 60
const NEAR_END_PX = 60

/** An entry that has not changed is not rendered again. */
const Row = ({ entry, position, isLast }: { entry: Entry; position: number; isLast: boolean }) =>
  useMemo(
    () =>
      entry.role === 'user' ? (
        <QuestionView question={entry} position={position} />
      ) : (
        <AnswerView answer={entry} position={position} isLast={isLast} />
      ),
    [entry, position, isLast],
  )

/** For a screen reader, which should hear an answer once and whole, not token by token. */
function Announcer({ last }: { last?: Entry }) {
  const wasLive = useRef(false)
  if (last?.role !== 'assistant') return null
  wasLive.current ||= !last.end
  const said = `${failureOf(last) ?? last.text} ${awaitedBy(last) ? t('approval.needed') : (receiptLine(t, last.report ?? {}) ?? '')}`
  return (
    <div class="unseen" role="status">
      {last.end ? wasLive.current && said.trim() : waitingLabel(t, last.status)}
    </div>
  )
}

export function Thread() {
  const all = entries.value
  const [earliest, setFirst] = useState(all.length - SHOWN_AT_A_TIME)
  // Another version of the conversation may be much shorter.
  const first = Math.max(0, Math.min(earliest, all.length - SHOWN_AT_A_TIME))
  const scroller = useRef<HTMLDivElement>(null)
  const place = useRef({ follows: true, top: 0 })
  const toEnd = () => scroller.current?.scrollTo(0, scroller.current.scrollHeight)
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => place.current.follows && toEnd())
    for (const element of [scroller.current, scroller.current?.firstElementChild])
      if (element) observer.observe(element)
    return () => observer.disconnect()
  }, [])
  useLayoutEffect(() => {
    place.current.follows = true
    toEnd()
  }, [all.length])
  // Only scrolling up stops the following: the text may have grown since the last scroll to its end.
  function onScroll({ scrollTop: top, scrollHeight, clientHeight }: HTMLElement) {
    const isNearEnd = scrollHeight - top - clientHeight < NEAR_END_PX
    place.current = { top, follows: isNearEnd || (place.current.follows && top >= place.current.top) }
  }
  return (
    <div class="thread" tabIndex={0} ref={scroller} onScroll={({ currentTarget }) => onScroll(currentTarget)}>
      <div>
        {first > 0 && (
          <button type="button" onClick={() => setFirst(first - SHOWN_AT_A_TIME)}>
            {t('chat.showEarlier')}
          </button>
        )}
        {all.slice(first).map((entry, index) => (
          <Row key={first + index} entry={entry} position={first + index} isLast={first + index === all.length - 1} />
        ))}
      </div>
      <Announcer last={all.at(-1)} />
    </div>
  )
}
