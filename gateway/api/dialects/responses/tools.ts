import * as z from 'zod'
import type { Tool } from '../../../../shared/chat.ts'
import { isObject } from '../../../../shared/json.ts'
import { MAX_NAME_CHARACTERS } from '../../../plan/checks.ts'
import { object, optional } from '../common/fields.ts'
import { byType, flat, listOf, skipped } from '../common/shapes.ts'
import { functionTool, toolName } from '../common/tools.ts'

/** A tool as the caller knows it. Models know only functions with plain names. */
export interface Offer {
  name: string
  namespace?: string
  /** It takes free-form text, such as Codex's patches. */
  custom: boolean
  spec: Omit<Tool['function'], 'name'>
}

const CUSTOM_PARAMETERS = {
  type: 'object',
  properties: { input: { type: 'string', description: "The tool's whole input, as plain text." } },
  required: ['input'],
}

export const identity = { name: toolName, namespace: optional(z.string().max(MAX_NAME_CHARACTERS)) }

export const modelsName = ({ name, namespace }: { name: string; namespace?: string }) =>
  namespace ? `${namespace}${namespace.endsWith('_') ? '' : '__'}${name}` : name

export const toolOf = (offer: Offer) => functionTool({ name: modelsName(offer), ...offer.spec })

export const customArguments = (input: string) => JSON.stringify({ input })

/** With the guard off, the arguments may be anything. They are then the input themselves. */
export function customInput(text: string): string {
  try {
    const value: unknown = JSON.parse(text)
    if (isObject(value) && typeof value.input === 'string') return value.input
  } catch {}
  return text
}

const described = { name: toolName, description: optional(z.string()) }

const callable = {
  function: z
    .object({ ...described, parameters: optional(object), strict: optional(z.boolean()) })
    .transform(({ name, strict, ...spec }) => [
      { name, custom: false, spec: { ...spec, strict: strict || undefined } },
    ]),
  custom: z
    .object({ ...described, format: optional(z.object({ definition: optional(z.string()) })) })
    .transform(({ name, description = '', format }) => {
      const grammar = format?.definition ? `\n\nThe input must follow this grammar:\n${format.definition}` : ''
      return [{ name, custom: true, spec: { description: description + grammar, parameters: CUSTOM_PARAMETERS } }]
    }),
  // Hosted tools, such as web search, run only at OpenAI.
  other: skipped,
}

const namespace = z
  .object({ name: toolName, tools: flat(listOf(byType<Offer[]>(callable))) })
  .transform(({ name, tools }) => tools.map((offer) => ({ ...offer, namespace: name })))

export const offers = flat(listOf(byType<Offer[]>({ ...callable, namespace })))
