import {
  type Answer,
  awaitedBy,
  type Change,
  type ConversationInfo,
  type Draft,
  type Entry,
  type Submission,
  type Update,
} from '../../../shared/api/conversations.ts'
import { type Chat, newId } from '../../../shared/chat.ts'
import { Fault, toFault } from '../../../shared/faults.ts'
import { logFault } from '../../../shared/log.ts'
import { messagesOfSteps } from '../../../shared/steps.ts'
import type { Answering } from '../../answer.ts'
import type { Plan } from '../../plan/plan.ts'
import type { Planner } from '../../plan/planner.ts'
import { continuing } from '../../policies/failover/continuation.ts'
import type { Approvals } from '../../state/approvals.ts'
import type { Conversations } from '../../state/conversations.ts'
import type { Caller } from '../../state/people.ts'
import type { Thread } from '../../state/thread.ts'
import { admitted } from '../admission.ts'
import type { Hold, RequestMemory } from '../http/request-memory.ts'
import type { ConversationViews } from './conversation-views.ts'
import { attachedTo, messagesOf, sizeOf } from './history.ts'
import { LiveAnswer } from './live-answer.ts'
import { cameToNothing, changedElsewhere, checkBase, entriesFor, submission } from './submission.ts'
import { type Titles, titleFrom } from './titles.ts'

/** A conversation that has no title after so many entries keeps its first words. */
const TITLED_WITHIN = 6

interface Parts {
  conversations: Conversations
  views: ConversationViews
  approvals: Pick<Approvals, 'withdrawFrom'>
  planner: Planner
  answer: Answering
  memory: RequestMemory
  titles: Titles
}

/** A submission, and what it is made on. */
interface Turn {
  caller: Caller
  origin: string
  asked: Submission
  id: string
  isNew: boolean
  thread: Thread
  hold: Hold
}

/** Makes every change to the entries that a conversation shows. None of them deletes an entry. */
export class AnswerWriter {
  /** Conversations whose next answer is being admitted. */
  readonly #starting = new Set<string>()
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** Without `known`, it starts a conversation. Nothing is changed if the request is refused. */
  async submit(caller: Caller, origin: string, asked: Submission, known?: ConversationInfo): Promise<Update> {
    const { conversations, views, memory } = this.#parts
    const id = known?.id ?? asked.conversationId ?? newId('c_')
    if (!known && conversations.has(id)) throw changedElsewhere()
    const thread = conversations.thread(id)
    if (thread.all.some(({ entry }) => entry.change === asked.id)) return views.update(caller.user.id, id, 0)
    this.#checkFree(id, asked, known?.version ?? '')
    this.#starting.add(id)
    // The answer outlives the request, and keeps its prompt in memory until it ends.
    const hold = memory.hold(caller.user.id)
    try {
      return await this.#start({ caller, origin, asked, id, isNew: !known, thread, hold })
    } catch (error) {
      hold.release()
      throw error
    } finally {
      this.#starting.delete(id)
    }
  }

  /** Shows another version of the entry at `position`, with what followed it. */
  showVersion(userId: string, { id, version }: ConversationInfo, asked: Change & { position: number; index: number }) {
    const { conversations, views } = this.#parts
    if (asked.id === version) return views.update(userId, id, asked.position)
    this.#checkFree(id, asked, version)
    const thread = conversations.thread(id)
    const there = thread.shown[asked.position]
    const chosen = there && thread.versionsOf(there)[asked.index]
    if (!chosen) throw changedElsewhere()
    this.#leave(id)
    conversations.update(id, { version: asked.id, lastShown: thread.newestFrom(chosen) })
    return views.changed(userId, id, asked.position)
  }

  remove(userId: string, id: string): void {
    const { conversations, views } = this.#parts
    conversations.remove(id)
    this.#leave(id)
    views.live.get(id)?.stop.abort()
    views.removed(userId, id)
  }

  /** The chat that would be asked if the draft were sent now. Photos that are not sent yet are left out. */
  drafted(caller: Caller, origin: string, { model, text, documents }: Required<Draft>, id = '') {
    const { conversations, views, planner } = this.#parts
    const { vision, runsTools } = planner.listing(caller, model)
    const { ids, byId } = attachedTo(conversations, id, { photos: [], documents }, vision)
    const entries: Entry[] = [...views.entries(id), { role: 'user', text: text.trim() || '.', ...ids }]
    const chat = { model, messages: messagesOf(caller.user, entries, byId, runsTools ? model : undefined), params: {} }
    return { chat, plan: planner.chat(caller, chat, { api: 'web', stream: true, origin, route: 'local' }) }
  }

  /** Goes on with the answer that stopped for an approval. If it can't just now, the page offers Continue. */
  async resume(caller: Caller, origin: string, conversationId: string, approvalId: string): Promise<void> {
    try {
      const info = this.#parts.conversations.get(caller.user.id, conversationId)
      const entries = this.#parts.views.entries(conversationId)
      const last = entries.at(-1)
      if (last?.role !== 'assistant' || awaitedBy(last) !== approvalId) return
      const { model, mayGoTo } = last
      const asked = submission.parse({ action: 'continue', position: entries.length - 1, model, mayGoTo })
      await this.submit(caller, origin, asked, info)
    } catch (error) {
      logFault(toFault(error))
    }
  }

  #checkFree(id: string, change: Change, version: string): void {
    checkBase(change, version)
    if (this.#parts.views.live.has(id) || this.#starting.has(id))
      throw new Fault('conflict', 'An answer is still being written.', { problem: 'still_writing' })
  }

  /** Ends what waited on the entries that were shown until now. */
  #leave(id: string): void {
    this.#parts.approvals.withdrawFrom(id)
    this.#parts.titles.drop(id)
  }

  async #start(turn: Turn): Promise<Update> {
    const { conversations, views, planner, answer: answering } = this.#parts
    const { caller, origin, asked, id, isNew, thread, hold } = turn
    const { position, model } = asked
    const userId = caller.user.id
    const shown = views.entries(id, thread)
    const { name, vision, runsTools } = planner.listing(caller, model)
    const { ids, byId, fresh } = attachedTo(conversations, id, asked, vision)
    const { question, answer } = entriesFor(asked, shown, ids)
    if (asked.photos.length && !vision)
      throw new Fault('bad_request', `${name} can't see images.`, { problem: 'no_vision' })
    // What a home-only model was told, or its tools returned, must not leave with a later question to another model.
    const turnsHomeOnly = asked.homeOnly || planner.isHomeOnly(caller, model)

    const questions = question ? [question] : []
    const assistant = runsTools ? model : undefined
    const before = [...shown.slice(0, position), ...questions]
    const chatOf = (entries: Entry[]) => ({
      model,
      messages: messagesOf(caller.user, entries, byId, assistant),
      params: {},
    })
    const stepsTaken = answer.model === assistant ? answer.steps.filter(({ approvalId }) => !approvalId) : []
    const chat: Chat = chatOf(before)
    chat.messages.push(...messagesOfSteps(stepsTaken, position))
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
    const plan = planner.chat(caller, chat, { ...options, sending: { key, conversationId: id, resumed } })
    const backend = isCutOff ? continuing(answering.chat(plan), text) : answering.chat(plan)
    const stop = new AbortController()
    const { events } = await admitted(backend(chat, stop.signal))

    const added = resumed ? [] : thread.placed(position, [...questions, answer])
    const serial = (added.at(-1) ?? thread.shown.at(-1))?.serial ?? 0
    try {
      conversations.transaction(() => {
        const title = titleFrom(asked.text) || (asked.documents[0]?.name ?? '')
        if (isNew) conversations.create(userId, { id, title, model })
        conversations.update(id, { model, updatedAt: Date.now(), version: asked.id, lastShown: serial })
        if (turnsHomeOnly) conversations.update(id, { homeOnly: true, settingsVersion: asked.id })
        if (resumed) conversations.save(id, serial, answer)
        else {
          conversations.add(id, added, fresh)
          this.#leave(id)
        }
        conversations.checkRoom(userId, id)
      })
    } catch (error) {
      // The meter logs it as the request's end, and throws it on.
      await events.throw?.(error)
      throw error
    }
    isStored = true
    const live = new LiveAnswer(answer, stop, {
      save: (entry) => conversations.save(id, serial, entry),
      tell: (events) => views.tell(userId, id, { events }),
      ended: (whole) => {
        views.live.delete(id)
        this.#afterAnswer(turn, plan, whole, () => chatOf([...before, whole])).then(hold.release, (error) => {
          hold.release()
          logFault(toFault(error))
        })
      },
    })
    views.live.set(id, live)
    const update = views.changed(userId, id, position)
    void live.write(events)
    return update
  }

  async #afterAnswer({ caller, asked, id, thread }: Turn, plan: Plan, answer: Answer, chatOf: () => Chat) {
    const { conversations, views, titles } = this.#parts
    const earlier = asked.action === 'retry' && thread.shown.at(-1)
    if (earlier && cameToNothing(answer, earlier.entry)) {
      conversations.update(id, { version: newId(''), lastShown: earlier.serial })
      views.changed(caller.user.id, id, asked.position, { problem: answer.problem })
    }
    // Only a model that has just read all of the conversation can name it in a moment.
    const { route, shed, partlySeen } = answer.report ?? {}
    const isCached = answer.end === 'stop' && route === 'local' && !shed && !partlySeen && !awaitedBy(answer)
    if (plan.config.titles && isCached && asked.position < TITLED_WITHIN && conversations.needsTitle(id))
      await titles.write(id, plan, chatOf(), asked.language)
  }
}
