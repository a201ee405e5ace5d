import * as z from 'zod'
import { aids } from './aids.ts'
import { EFFORTS } from './chat.ts'
import { libraryState } from './libraries.ts'

/** What a model can do on its engine. It is learnt from the engine, and config can override each field. */
export const abilities = z.object({
  chat: z.boolean(),
  embed: z.boolean(),
  /** The engine shows `tools` to the model and parses its calls. */
  tools: z.boolean(),
  /** The template shows `role: tool` messages. Unset until known. */
  toolRole: z.boolean().optional(),
  /** The template shows an assistant's earlier `tool_calls`. Unset is taken as yes. */
  showsCalls: z.boolean().optional(),
  /** The system messages that the template takes: only an opening one, or none. Unset is taken as any. */
  systemMessages: z.enum(['first', 'none']).optional(),
  /** The template wants the user and the assistant to take turns. */
  alternates: z.boolean().optional(),
  /** The levels of thinking that the template takes. Unset until known. */
  efforts: z.array(z.enum(EFFORTS)).optional(),
  vision: z.boolean(),
  thinking: z.boolean(),
  /** The engine can constrain output to a JSON Schema. */
  grammar: z.boolean(),
  /** The model can complete text before a suffix. */
  fill: z.boolean(),
  /** The engine is silent while a call is written. */
  wholeCalls: z.boolean(),
  /** The engine drops `$ref`, `pattern`, ranges and the like from tool schemas. */
  stripsConstraints: z.boolean(),
  /** The engine tells how likely each first token was. */
  logprobs: z.boolean().optional(),
  /** The template opens a thought and the engine leaves it in the text, with only its closing tag. Unset until known. */
  opensThought: z.boolean().optional(),
  /** The engine puts a prompt's cache aside when another takes its slot. Unset until it has been seen to. */
  savesCaches: z.boolean().optional(),
  /** A cancelled request to embed stops after the input at hand. */
  stopsEmbedding: z.boolean().optional(),
  /** The effective context in tokens, if known. */
  context: z.int().positive().optional(),
})

const modelProfile = abilities.extend({
  name: z.string().min(1).max(512),
  loaded: z.boolean(),
  /** Bytes on disk, if known. */
  size: z.number().optional(),
  /** When its file last changed, if the engine says. */
  modifiedAt: z.number().optional(),
  /** Those that config has set. */
  aids: z.object(aids.shape).partial().optional(),
})

const engineInfo = z.object({
  /** Tells a host's engines apart. It is never an address. */
  id: z.string(),
  kind: z.string(),
  /** A stopped engine keeps its last models, so that they answer 503 rather than 404. */
  online: z.boolean(),
  slots: z.int().positive(),
  models: z.array(modelProfile),
})

const toolInfo = z.object({
  name: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: z.record(z.string(), z.unknown()),
  readOnly: z.boolean(),
})

const toolServerInfo = z.object({
  name: z.string(),
  online: z.boolean(),
  /** Its results may be sent to the cloud provider. */
  cloud: z.boolean(),
  tools: z.array(toolInfo),
  library: libraryState.optional(),
})

/** All that a host offers. */
export const inventory = z.object({
  engines: z.array(engineInfo),
  toolServers: z.array(toolServerInfo),
  /** Its daemon takes a chat's settings in the stream. One of version 0.1.0 does not. */
  streamedSettings: z.boolean().optional(),
  /** Nor does that one read documents. */
  readsDocuments: z.boolean().optional(),
  /** How its daemon stands to its config file. */
  file: z.object({ trouble: z.string().optional(), needsRestart: z.array(z.string()).optional() }).optional(),
})

export type Abilities = z.infer<typeof abilities>
export type ModelProfile = z.infer<typeof modelProfile>
export type EngineInfo = z.infer<typeof engineInfo>
export type ToolInfo = z.infer<typeof toolInfo>
export type ToolServerInfo = z.infer<typeof toolServerInfo>
export type Inventory = z.infer<typeof inventory>

/** What is assumed of a model whose engine says nothing about it. */
export const PLAIN_MODEL: Abilities = {
  chat: true,
  embed: true,
  tools: true,
  vision: true,
  thinking: false,
  grammar: false,
  fill: true,
  wholeCalls: false,
  stripsConstraints: false,
}
