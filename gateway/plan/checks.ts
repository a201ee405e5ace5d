import {
  type Chat,
  isImageAddress,
  latestQuestionOf,
  type Message,
  type Part,
  type ToolCall,
} from '../../shared/chat.ts'
import type { EmbedRequest } from '../../shared/embeddings.ts'
import { Fault } from '../../shared/faults.ts'
import type { ModelProfile } from '../../shared/inventory.ts'
import { MAX_KEY_CHARACTERS, MAX_VALUES, surveyJson, tooManyValues } from '../../shared/json-survey.ts'
import type { Target } from './names.ts'

const MAX_EMBED_INPUTS = 16_384
/** Four times what OpenAI allows for a tool. */
export const MAX_NAME_CHARACTERS = 256

const refuse = (param: string, message: string) => new Fault('bad_request', message, { param })

/** Refuses what an engine would drop in silence, or should not be asked to do. */
export function checkChat(
  { messages, fill }: Chat,
  { name, assistant }: Target,
  profile: ModelProfile,
  guarded: boolean,
): void {
  if (fill && assistant) throw refuse('model', `${name} is an assistant, and can't complete text.`)
  if (!profile.chat) throw refuse('model', `${name} makes embeddings and can't chat.`)
  checkArguments(messages)
  const question = latestQuestionOf(messages)
  for (const message of messages) {
    checkCallLengths(message)
    // Elsewhere the guard puts a note in place of what the model can't take.
    const isChecked = !guarded || message === question
    if (isChecked && Array.isArray(message.content))
      for (const part of message.content) checkPart(part, name, profile, guarded)
  }
}

function checkPart(part: Part, model: string, { vision }: ModelProfile, guarded: boolean): void {
  if (part.type === 'file' && !part.file.document && !guarded)
    throw refuse('messages', 'Files are read only with the guard on.')
  if (part.type === 'file' && part.file.data === undefined && !part.file.document)
    throw refuse('messages', 'Send a file as base64 data. Files are not stored, and addresses are not fetched.')
  if (part.type === 'image_url' && !vision) throw refuse('messages', `${model} can't see images.`)
  if (isImageAddress(part)) throw refuse('messages', 'Send images as data: URLs. Addresses are not fetched.')
}

const isTooLong = ({ id, function: { name } }: ToolCall) =>
  name.length > MAX_NAME_CHARACTERS || id?.length > MAX_KEY_CHARACTERS

/** A call's name is repeated with each of its results, and its id is a key in tables. */
export function checkCallLengths({ tool_calls: calls, tool_call_id: id }: Message): void {
  if (calls?.some(isTooLong) || (id?.length ?? 0) > MAX_KEY_CHARACTERS)
    throw refuse(
      'messages',
      `A call's name may have ${MAX_NAME_CHARACTERS} characters, and its id ${MAX_KEY_CHARACTERS}.`,
    )
}

/** Some engines take arguments as objects, so the daemon parses them. Inside strings they escaped the body's bound. */
function checkArguments(messages: Message[]): void {
  const what = 'The text of the earlier calls'
  let values = 0
  for (const { tool_calls: calls } of messages)
    for (const call of calls ?? []) {
      values += surveyJson(call.function.arguments, what, Infinity).values
      if (values > MAX_VALUES) throw tooManyValues(what)
    }
}

export function checkEmbed({ inputs }: EmbedRequest, { name, assistant }: Target, profile: ModelProfile): void {
  if (assistant || !profile.embed) throw refuse('model', `${name} does not make embeddings.`)
  if (inputs.length > MAX_EMBED_INPUTS) throw new Fault('too_large', `Send at most ${MAX_EMBED_INPUTS} inputs at once.`)
}
