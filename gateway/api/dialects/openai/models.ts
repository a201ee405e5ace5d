import type { ModelListing } from '../../../answer.ts'

export function openAiModel(model: ModelListing) {
  const { name, online, loaded, assistant, cloud, chat, embed, vision, thinking, context } = model
  return {
    id: name,
    object: 'model',
    created: 0,
    owned_by: 'hearthgate',
    hearthgate: { online, loaded, assistant, cloud, chat, embed, vision, thinking, context: context ?? null },
  }
}

export type OpenAiModel = ReturnType<typeof openAiModel>

export const openAiModels = (models: ModelListing[]) => ({ object: 'list', data: models.map(openAiModel) })
