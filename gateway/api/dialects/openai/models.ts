import type { ModelListing, OpenAiModel } from '../../../../shared/api/models.ts'

export function openAiModel(model: ModelListing): OpenAiModel {
  const { name, online, loaded, assistant, cloud, chat, embed, vision, thinking, context, provider } = model
  return {
    id: name,
    object: 'model',
    created: Math.floor((model.modifiedAt ?? 0) / 1000),
    owned_by: provider ?? 'hearthgate',
    hearthgate: { online, loaded, assistant, cloud, chat, embed, vision, thinking, provider, context: context ?? null },
  }
}

export const openAiModels = (models: ModelListing[]) => ({ object: 'list', data: models.map(openAiModel) })
