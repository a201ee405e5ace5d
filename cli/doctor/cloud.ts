import type { ProviderTrial } from '../../shared/api/settings.ts'
import type { GatewayStatus } from '../../shared/api/status.ts'
import type { GatewayClient } from '../admin/client.ts'
import { type Finding, fail, ok } from './finding.ts'

/** The gateway asks its providers itself, so this is about the settings that it runs with. */
export async function* checkCloud(admin: GatewayClient, { providers = [] }: GatewayStatus): AsyncGenerator<Finding> {
  if (!providers.length) yield ok('cloud', 'off, so nothing goes to a provider')
  for (const { provider } of providers) {
    const { data } = await admin.request<{ data: ProviderTrial[] }>(
      'POST',
      `/admin/api/providers/${encodeURIComponent(provider)}/test`,
    )
    for (const trial of data) yield* findingsOf(provider, trial)
  }
}

function* findingsOf(
  provider: string,
  { model, troubles, leftOut, throughResponses }: ProviderTrial,
): Generator<Finding> {
  const { hello, fields, tools } = troubles
  if (hello)
    return yield fail(
      'cloud',
      `${model} at ${provider}: ${hello}`,
      "Check the provider's address and key, and that it still has a model of that name.",
    )
  yield ok('cloud', `${model} at ${provider} answered "Hi"`)
  yield fields
    ? fail('cloud fields', `${model}: ${fields}`, 'Requests that set these will fail there. Take another model.')
    : ok(
        'cloud fields',
        leftOut.length ? `${model} is sent no ${leftOut.join(', and no ')}` : `${model} takes temperature and top_p`,
      )
  yield tools
    ? fail('cloud tools', `${model}: ${tools}`, 'It can stand in only for requests without tools. Take another model.')
    : ok('cloud tools', `${model} takes a round of tools${throughResponses ? ', through Responses' : ''}`)
}
