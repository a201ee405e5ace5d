import { newId, type ToolSpec } from '../../../shared/chat.ts'
import type { CallEvent } from '../../../shared/events.ts'
import { isObject, tryParse } from '../../../shared/json.ts'
import { schemaOf } from '../fit/schemas.ts'
import type { History } from './history.ts'
import { fitted, withUsersScript } from './repair/fitted.ts'
import type { WrittenCall } from './text/forms/form.ts'
import { literalsIn } from './text/literal.ts'
import type { Toolbox } from './toolbox.ts'

export interface CheckedCall {
  call: CallEvent
  /** Unset if it names no tool. */
  tool?: ToolSpec
  repairs: string[]
  /** Why it can't be delivered. */
  problem?: string
}

const MOST_NAMES_SHOWN = 40

export const asEvent = ({ name, input }: WrittenCall): CallEvent => ({
  type: 'call',
  id: newId('call_'),
  name,
  arguments: JSON.stringify(input ?? {}),
})

/** More than one comes back where an engine ran several calls' arguments together. */
export function checkCall(call: CallEvent, tools: Toolbox, history: History, cutOff: boolean): CheckedCall[] {
  const tool = tools.find(call.name)
  if (!tool) {
    const names = tools.all.slice(0, MOST_NAMES_SHOWN).map(({ name }) => name)
    return [
      {
        call,
        repairs: [],
        problem: `there is no tool named ${call.name.slice(0, 80)} (use one of: ${names.join(', ')})`,
      },
    ]
  }
  const texts = argumentTexts(call.arguments, cutOff)
  if (!texts)
    return [{ call, tool, repairs: [], problem: `the arguments of ${tool.name} are cut off or not valid JSON` }]
  const schema = schemaOf(tool)
  return texts.map((text, index) => {
    const result = fitted(text, schema, history, tool.name)
    const own = { ...call, id: index ? newId('call_') : call.id, name: tool.name, arguments: text }
    if (result.problems)
      return { call: own, tool, repairs: [], problem: `in ${tool.name}, ${result.problems.join('; ')}` }
    const restored = withUsersScript(result.json, schema, history)
    const repairs = [...result.repairs]
    if (tool.name !== call.name) repairs.push('tool_name')
    if (text !== call.arguments) repairs.push('json_syntax')
    if (restored) repairs.push('script_drift')
    return { call: { ...own, arguments: restored ?? result.json }, tool, repairs }
  })
}

function argumentTexts(text: string, cutOff: boolean): string[] | undefined {
  if (/^(null|"")?$/.test(text.trim())) return cutOff ? undefined : ['{}']
  if (tryParse(text) !== undefined) return [text]
  const values = literalsIn(text)
  if (!values || (values.length > 1 && !values.every(isObject))) return undefined
  // Some engines stream an empty object first, or the whole arguments twice.
  const texts = [...new Set(values.map((value) => JSON.stringify(value)))]
  return texts.length > 1 ? texts.filter((each) => each !== '{}') : texts
}
