import type { Language } from '../language.ts'
import type { ModelListing } from './models.ts'

export const MAX_INSTRUCTION_CHARACTERS = 4000

export interface CredentialView {
  id: string
  userId: string
  kind: 'key' | 'device'
  name: string
  trusted: boolean
  cloudNotice: boolean
  createdAt: number
  /** To within ten minutes. */
  usedAt: number | null
}

/** A person with their limits, keys, devices and use today. */
export interface PersonView {
  id: string
  name: string
  owner: boolean
  requestsPerMinute: number
  concurrent: number
  tokensPerDay: number | null
  cloud: boolean
  cloudTokensPerDay: number
  /** Null for all. */
  providers: string[] | null
  models: string[] | null
  tools: string[]
  firstTokenMs: number | null
  createdAt: number
  credentials: CredentialView[]
  /** When their open sign-in link expires, if they have one. */
  invitedUntil: number | null
  today: { tokens: number; cloudTokens: number }
}

/** The person who is signed in to the web app. */
export interface Me extends PersonView {
  /** Null to follow the browser. */
  language: Language | null
  instructions: string
  deviceId: string
  offered: ModelListing[]
  defaultModel?: string
  /** The providers that may answer this person, in order. */
  mayGoTo: string[]
  /** Where people reach the gateway. */
  address: string
}

export interface Invitation {
  link: string
  expiresAt: number
}
