import type { Tool } from '../../../shared/chat.ts'
import type { ApprovalsConfig } from '../../../shared/config/tools.ts'
import type { ToolInfo } from '../../../shared/inventory.ts'
import type { KnownServer } from '../../upstreams/tool-servers.ts'

/** A server's tool, as it is offered to the model. */
export interface Offered {
  /** The name that the model uses. */
  name: string
  server: KnownServer
  info: ToolInfo
  rule: 'allow' | 'ask'
  /** An earlier "always" does not count. */
  asksEachTime?: boolean
}

export function matches(glob: string, name: string): boolean {
  const pattern = glob.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')
  return new RegExp(`^${pattern}$`).test(name)
}

const selects = (selector: string, server: string, tool: string) =>
  selector === server || matches(selector, `${server}/${tool}`)

/** The rule with the most fixed characters decides, and between equals the stricter. */
function ruleFor(rules: ApprovalsConfig['rules'], server: string, { name, readOnly }: ToolInfo) {
  const strictness = ['allow', 'ask', 'deny']
  const exactness = ([selector, rule]: [string, string]) =>
    selector.replaceAll('*', '').length * strictness.length + strictness.indexOf(rule)
  const fitting = Object.entries(rules).filter(([selector]) => selects(selector, server, name))
  return fitting.sort((a, b) => exactness(b) - exactness(a))[0]?.[1] ?? (readOnly ? 'allow' : 'ask')
}

/** `taken` are the caller's own tools. A tool keeps its plain name unless another has it too. */
export function offer(
  servers: KnownServer[],
  selectors: string[],
  rules: ApprovalsConfig['rules'],
  taken: Tool[],
): Offered[] {
  const offered = servers.flatMap((server) =>
    server.tools.flatMap((info) => {
      const rule = ruleFor(rules, server.name, info)
      const chosen = selectors.some((selector) => selects(selector, server.name, info.name))
      return chosen && rule !== 'deny' ? [{ name: info.name, server, info, rule }] : []
    }),
  )
  const plain = [...taken.map((tool) => tool.function.name), ...offered.map(({ name }) => name)]
  const used = new Set(plain)
  const bearers = Map.groupBy(plain, (name) => name)
  for (const tool of offered) {
    if (bearers.get(tool.name)?.length === 1) continue
    do tool.name = `${tool.server.name}__${tool.name}`
    while (used.has(tool.name))
    used.add(tool.name)
  }
  return offered
}

/** Anybody may have written a document, and a model can't tell its words from the person's. So no write goes unasked. */
export const besideDocuments = (offered: Offered[]): Offered[] =>
  offered.map((tool) => (tool.info.readOnly ? tool : { ...tool, rule: 'ask', asksEachTime: true }))

/** The tool that an approval or a run is about, if it is still offered. */
export const toolAmong = (offered: Offered[], about: { server: string; tool: string }) =>
  offered.find(({ server, info }) => server.name === about.server && info.name === about.tool)

export const asTool = ({ name, info }: Offered): Tool => ({
  type: 'function',
  function: { name, description: info.description, parameters: info.inputSchema },
})
