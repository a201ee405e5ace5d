// Names a new conversation once its first answer is written. It happens at home, while the host has nothing else to do.
import { type Chat, ownMessage } from '../../../shared/chat.ts'
import { toFault } from '../../../shared/faults.ts'
import type { Language } from '../../../shared/language.ts'
import { log } from '../../../shared/log.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import { sayTo } from '../../../shared/messages/index.ts'
import type { Answering } from '../../answer.ts'
import type { Plan } from '../../plan/plan.ts'
import type { Conversations } from '../../state/conversations.ts'
import type { ConversationViews } from './conversation-views.ts'

const TITLE_CHARACTERS = 60
const MOST_TOKENS = 32
/** A title is not worth holding its conversation in memory for longer. */
const LIFE_MS = 2 * 60_000

/** What a conversation is called until a model has named it. */
export const titleFrom = (text: string) => startOf(text.trim().replace(/\s+/g, ' '), TITLE_CHARACTERS)

/** Undefined if the reply is anything more than a title. */
export function titleIn(reply: string): string | undefined {
  const bare = reply.replace(/^[\s#*_`]+|[\s*_`]+$/g, '')
  const title = bare.replace(/^(?:\p{L}+[:：]\s*)?["“„«「『]([^"“”«»「」]*)["”“»」』]$/u, '$1').replace(/[.。]$/, '')
  return title && title === titleFrom(title) && !/[{}<>[\]*\p{Cc}]/u.test(title) ? title : undefined
}

export class Titles {
  readonly #conversations: Conversations
  readonly #views: ConversationViews
  readonly #aside: Answering['aside']
  /** By conversation. */
  readonly #underWay = new Map<string, AbortController>()

  constructor(conversations: Conversations, views: ConversationViews, aside: Answering['aside']) {
    this.#conversations = conversations
    this.#views = views
    this.#aside = aside
  }

  /**
   * Never rejects. `chat` ends in the answer that has just been written, so the engine reads nothing twice. A small model
   * answers in the language that it is asked in, so that is the page's.
   */
  async write(id: string, plan: Plan, chat: Chat, language: Language): Promise<void> {
    const stop = new AbortController()
    const timer = setTimeout(() => stop.abort(), LIFE_MS)
    this.#underWay.set(id, stop)
    try {
      const messages = [...chat.messages, ownMessage('user', sayTo({ language })('title.request'))]
      const reply = await this.#aside(plan, { ...chat, messages, maxTokens: MOST_TOKENS, think: false }, stop.signal)
      const title = reply?.finish.reason === 'stop' && titleIn(reply.text)
      if (!title || !this.#conversations.needsTitle(id)) return
      this.#conversations.update(id, { title, needsTitle: false })
      this.#views.settingsChanged(plan.caller.user.id, id)
    } catch (error) {
      const { code } = toFault(error)
      if (code !== 'cancelled') log.info('a title was not written: {code}', { code })
    } finally {
      clearTimeout(timer)
      if (this.#underWay.get(id) === stop) this.#underWay.delete(id)
    }
  }

  /** The conversation has gone on, and a title for its start would push its end out of the cache. */
  drop(id: string): void {
    this.#underWay.get(id)?.abort()
  }

  dropAll(): void {
    for (const stop of this.#underWay.values()) stop.abort()
  }
}
