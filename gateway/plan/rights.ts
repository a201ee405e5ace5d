// What a person may do. Each answer is for this moment, since an owner can change a person at any time.
import { serverOf } from '../../shared/config/tools.ts'
import { sameModel } from '../../shared/model-names.ts'
import type { User } from '../state/people.ts'
import type { ToolServers } from '../upstreams/tool-servers.ts'
import type { Target } from './names.ts'

export const mayUseModel = (user: User, name: string) => user.models?.some((each) => sameModel(each, name)) ?? true

export const mayUseTools = (user: User, server: string) => user.owner || user.tools.includes(server)

/** An assistant's prompt holds what its tools return, so every one of its servers has to agree to the cloud. */
export const isHomeOnly = ({ homeOnly, assistant }: Target, servers: Pick<ToolServers, 'allowsCloud'>) =>
  homeOnly || (assistant?.tools.some((selector) => !servers.allowsCloud(serverOf(selector))) ?? false)

export const mayUseProvider = (user: User, name: string) => user.cloud && (user.providers?.includes(name) ?? true)
