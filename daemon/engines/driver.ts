import type { ChatSettings } from '../../shared/chat.ts'
import type { DaemonConfig } from '../../shared/config/schema.ts'
import type { Embeddings, EmbedRequest } from '../../shared/embeddings.ts'
import type { ChatEvent } from '../../shared/events.ts'
import type { ModelProfile } from '../../shared/inventory.ts'
import { findModel } from '../../shared/model-names.ts'

export type EngineSettings = DaemonConfig['daemon']

/** A returned promise asks the engine to pause until it settles. */
export type Emit = (batch: ChatEvent[]) => Promise<void> | undefined

export interface Survey {
  models: ModelProfile[]
  /** Unset if the engine doesn't say. */
  slots?: number
}

/** How to talk to one kind of engine. Each method rejects with a Fault. */
export interface Driver {
  readonly kind: string
  /** Rejects if the engine has gone, or another kind has taken its port. */
  survey(): Promise<Survey>
  /** `prompt` is the UTF-8 JSON of a Prompt. */
  chat(model: ModelProfile, settings: ChatSettings, prompt: Uint8Array, emit: Emit, signal: AbortSignal): Promise<void>
  embed(model: ModelProfile, request: EmbedRequest, signal: AbortSignal): Promise<Embeddings>
  load(model: ModelProfile, signal: AbortSignal): Promise<void>
  /** Puts off the unloading of an idle model, on engines where that is free. */
  renew?(model: ModelProfile, signal: AbortSignal): Promise<void>
}

export const overridesOf = ({ models }: EngineSettings, model: string) =>
  models[findModel(Object.keys(models), model) ?? '']
