import type { Block, BlockFormat, Prose } from '../common/blocks.ts'
import { eventFrame } from '../common/frames.ts'
import { openAiError } from '../openai/errors.ts'
import type { ResponseDraft } from './output.ts'

const PROSE_EVENTS = {
  text: { part: 'content_part', text: 'output_text', index: 'content_index', extra: { logprobs: [] } },
  reasoning: { part: 'reasoning_summary_part', text: 'reasoning_summary_text', index: 'summary_index', extra: {} },
}

export function responseEvents(draft: ResponseDraft): BlockFormat {
  let sequence = 0
  const numbered = (type: string, fields: object) => eventFrame(type, { sequence_number: sequence++, ...fields })
  const event = (name: string, fields: object) => numbered(`response.${name}`, fields)
  const itemEvent = (step: 'added' | 'done', item: object) =>
    event(`output_item.${step}`, { output_index: draft.output.length - 1, item })
  const placeOf = ({ id }: { id: string }) => ({ item_id: id, output_index: draft.output.length - 1 })
  // Codex's idle timer counts only events, not comments.
  const keepAlive = () => event('in_progress', { response: draft.snapshot() })

  function open(kind: Prose): Block {
    const names = PROSE_EVENTS[kind]
    const item = draft.addProse(kind)
    const place = { ...placeOf(item), [names.index]: 0 }
    return {
      opening: itemEvent('added', item) + event(`${names.part}.added`, { ...place, part: item.part }),
      add(delta) {
        item.text += delta
        return event(`${names.text}.delta`, { ...place, delta, ...names.extra })
      },
      close() {
        item.status = 'completed'
        return (
          event(`${names.text}.done`, { ...place, text: item.text, ...names.extra }) +
          event(`${names.part}.done`, { ...place, part: item.part }) +
          itemEvent('done', item)
        )
      },
    }
  }

  return {
    start: () => event('created', { response: draft.snapshot() }) + keepAlive(),
    open,
    keepAlive,
    call(call) {
      const { item, field, input } = draft.addCall(call)
      return (
        itemEvent('added', { ...item, status: 'in_progress', [field]: '' }) +
        event(`${item.type}_${field}.delta`, { ...placeOf(item), delta: input }) +
        event(`${item.type}_${field}.done`, { ...placeOf(item), name: item.name, [field]: input }) +
        itemEvent('done', item)
      )
    },
    finish(finish) {
      const response = draft.finished(finish)
      return event(response.status, { response, hearthgate: response.hearthgate })
    },
    // OpenAI's SDKs raise on the first event, and Codex reads the second.
    fail(fault) {
      const { error, hearthgate } = openAiError(fault)
      const { code, message, param } = error
      const response = { ...draft.snapshot('failed'), error: { code, message } }
      return numbered('error', { code, message, param, error, hearthgate }) + event('failed', { response, hearthgate })
    },
  }
}
