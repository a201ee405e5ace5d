import {
  awaitedBy,
  type ConversationInfo,
  type Draft,
  type Entry,
  passedOver,
  type Submission,
  type Submitted,
} from '../../../shared/api/conversations.ts'
import { newId } from '../../../shared/chat.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'
import { startOf } from '../../../shared/mcp/cut.ts'
import { messagesOfSteps } from '../../../shared/steps.ts'
import type { Answering } from '../../answer.ts'
import type { Planner } from '../../plan/planner.ts'
import { continuing } from '../../policies/failover/continuation.ts'
import type { Approvals } from '../../state/approvals.ts'
import { type Conversations, newConversation } from '../../state/conversations.ts'
import type { Caller } from '../../state/people.ts'
import { admitted } from '../admission.ts'
import type { Hold, RequestMemory } from '../http/request-memory.ts'
import { type AttachedById, messagesOf, sizeOf } from './history.ts'
import { interrupted, LiveAnswer } from './live-answer.ts'
import { entriesFor, submission } from './submission.ts'

const TITLE_CHARACTERS = 60

/** Starts the web app's answers, and keeps those that are being written. */
export class AnswerWriter {
  readonly live = new Map<string, LiveAnswer>()
  /** Conversations whose next answer is being admitted. */
  readonly #starting = new Set<string>()
  readonly #conversations: Conversations
  readonly #approvals: Pick<Approvals, 'withdrawFrom'>
  readonly #planner: Planner
  readonly #answer: Answering
  readonly #memory: RequestMemory

  constructor(
    conversations: Conversations,
    approvals: Pick<Approvals, 'withdrawFrom'>,
    planner: Planner,
    answer: Answering,
    memory: RequestMemory,
  ) {
    this.#conversations = conversations
    this.#approvals = approvals
    this.#planner = planner
    this.#answer = answer
    this.#memory = memory
  }

  entries(id: string): Entry[] {
    const live = this.live.get(id)
    return this.#conversations.entries(id).map((entry, position, all) => {
      if (entry.role === 'user') return entry
      if (position < all.length - 1) return passedOver(interrupted(entry))
      return position === live?.position ? live.answer : interrupted(entry)
    })
  }

  /** Without `known`, it starts a conversation. Nothing is changed if the request is refused. */
  async submit(caller: Caller, origin: string, asked: Required<Submission>, known?: ConversationInfo) {
    const title =
      startOf(asked.text.trim().replace(/\s+/g, ' '), TITLE_CHARACTERS) || asked.documents[0]?.name || 'Photo'
    const info = known ?? newConversation({ title, model: asked.model, homeOnly: false })
    if (this.live.has(info.id) || this.#starting.has(info.id))
      throw new Fault('conflict', 'An answer is still being written.')
    this.#starting.add(info.id)
    // The answer outlives the request, and keeps its prompt in memory until it ends.
    const hold = this.#memory.hold(caller.user.id)
    try {
      return await this.#start(caller, origin, asked, info, !known, hold)
    } catch (error) {
      hold.release()
      throw error
    } finally {
      this.#starting.delete(info.id)
    }
  }

  /** The chat that would be asked if the draft were sent now. Photos that are not sent yet are left out. */
  drafted(caller: Caller, origin: string, { model, text, documents }: Required<Draft>, id = '') {
    const { vision, runsTools } = this.#planner.listing(caller, model)
    const { ids, byId } = this.#attached(id, { photos: [], documents }, vision)
    const entries: Entry[] = [...this.entries(id), { role: 'user', text: text.trim() || '.', ...ids }]
    const chat = { model, messages: messagesOf(entries, byId, runsTools ? model : undefined), params: {} }
    return { chat, plan: this.#planner.chat(caller, chat, { api: 'web', stream: true, origin, route: 'local' }) }
  }

  /** Gives ids to what is newly attached, and finds both that and what the conversation has stored. */
  #attached(conversationId: string, asked: Pick<Required<Submission>, 'photos' | 'documents'>, vision: boolean) {
    const photos = new Map(asked.photos.map((url) => [newId('p_'), url]))
    const named = asked.documents.map(({ name, ...text }) => ({ id: newId('d_'), name, text }))
    const documents = new Map(named.map(({ id, text }) => [id, text]))
    const byId: AttachedById = {
      photoOf: (id) => (vision ? (photos.get(id) ?? this.#conversations.photo(conversationId, id)) : undefined),
      documentOf: (id) => documents.get(id) ?? this.#conversations.document(conversationId, id),
    }
    const ids = {
      photos: [...photos.keys()],
      documents: named.length ? named.map(({ id, name }) => ({ id, name })) : undefined,
    }
    return { ids, byId, fresh: { photos, documents } }
  }

  remove(id: string): void {
    this.#conversations.remove(id)
    this.#approvals.withdrawFrom(id)
    this.live.get(id)?.stop.abort()
  }

  /** Goes on with the answer that stopped for an approval. If it can't just now, the page offers Continue. */
  async resume(caller: Caller, origin: string, conversationId: string, approvalId: string): Promise<void> {
    try {
      const info = this.#conversations.get(caller.user.id, conversationId)
      const entries = this.entries(conversationId)
      const last = entries.at(-1)
      if (last?.role !== 'assistant' || awaitedBy(last) !== approvalId) return
      const { model, mayGoTo } = last
      const asked = submission.parse({ action: 'continue', position: entries.length - 1, model, mayGoTo })
      await this.submit(caller, origin, asked, info)
    } catch (error) {
      logFault(toFault(error))
    }
  }

  async #start(
    caller: Caller,
    origin: string,
    asked: Required<Submission>,
    info: ConversationInfo,
    isNew: boolean,
    hold: Hold,
  ): Promise<Submitted> {
    const conversations = this.#conversations
    const { id } = info
    const { position, model } = asked
    const stored = this.entries(id)
    const { name, vision, runsTools } = this.#planner.listing(caller, model)
    const { ids, byId, fresh } = this.#attached(id, asked, vision)
    const { question, answer } = entriesFor(asked, stored, ids)
    if (asked.photos.length && !vision) throw new Fault('bad_request', `${name} can't see images.`)
    // What a home-only model was told, or its tools returned, must not leave with a later question to another model.
    const turnsHomeOnly = asked.homeOnly || this.#planner.isHomeOnly(caller, model)

    const questions = question ? [question] : []
    const assistant = runsTools ? model : undefined
    const history = messagesOf([...stored.slice(0, position), ...questions], byId, assistant)
    const stepsTaken = answer.model === assistant ? answer.steps.filter(({ approvalId }) => !approvalId) : []
    const chat = { model, messages: [...history, ...messagesOfSteps(stepsTaken, position)], params: {} }
    hold.growTo(sizeOf(chat.messages))
    let isStored = !isNew
    // The stored switch is read anew at each departure, so that any device can turn it on while the question waits.
    const consents = (provider: string) =>
      asked.mayGoTo.includes(provider) && !turnsHomeOnly && !(isStored && conversations.isHomeOnly(id))
    const { request: key, steps, report, text } = answer
    const isCutOff = text && !steps.at(-1)?.approvalId
    const resumed =
      asked.action === 'continue' ? { steps, writes: report?.writes ?? [], hasText: !!text && !isCutOff } : undefined
    const options = { api: 'web', stream: true, interactive: true, origin, consents }
    const plan = this.#planner.chat(caller, chat, { ...options, sending: { key, conversationId: id, resumed } })
    const backend = isCutOff ? continuing(this.#answer.chat(plan), text) : this.#answer.chat(plan)
    const stop = new AbortController()
    const { events } = await admitted(backend(chat, stop.signal))

    const added = [...questions, answer]
    try {
      conversations.transaction(() => {
        if (isNew) conversations.create(caller.user.id, info)
        conversations.update(id, { model, updatedAt: Date.now(), ...(turnsHomeOnly && { homeOnly: true }) })
        conversations.replaceFrom(id, position, added, fresh)
        if (!resumed) this.#approvals.withdrawFrom(id)
        conversations.checkRoom(caller.user.id, id)
      })
    } catch (error) {
      await events.return?.()
      throw error
    }
    isStored = true
    const answerAt = position + questions.length
    const live = new LiveAnswer(answerAt, answer, stop, (entry) => conversations.save(id, answerAt, entry))
    this.live.set(id, live)
    void live.write(events).then(() => {
      this.live.delete(id)
      hold.release()
    })
    return { conversation: conversations.get(caller.user.id, id), added }
  }
}
