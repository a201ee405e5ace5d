import * as z from 'zod'
import type { Reply } from '../../../../shared/events.ts'
import { Fault } from '../../../../shared/faults.ts'
import { check, readJson, readJsonBody } from '../../http/json.ts'
import { asksModel } from '../../refusals.ts'
import { parseKeepingDigits } from '../common/exact-json.ts'
import { invalid, optional } from '../common/fields.ts'
import type { Dialect } from '../dialect.ts'
import { type Api, type Endpoint, type Handler, notFound } from '../endpoint.ts'
import { serveChat } from '../serve.ts'
import { ollamaChat, ollamaError, ollamaGenerate } from './dialect.ts'
import { embed, embedOne } from './embed.ts'
import { runningOf, showOf, tagOf } from './models.ts'

/** Apps compare it with the first Ollama that had the features they use. */
const API_VERSION = '0.13.0'
const MANAGEMENT = ['pull', 'push', 'create', 'copy', 'delete', 'blobs/*']

const EMPTY_REPLY: Reply = {
  text: '',
  reasoning: '',
  calls: [],
  finish: { type: 'finish', reason: 'stop', usage: { prompt: 0, completion: 0 } },
}

const answer =
  (dialect: Dialect): Handler =>
  async (c, inference) => {
    asksModel(c, dialect.name, 'chat')
    const exchange = dialect.parse((await readJsonBody(c, parseKeepingDigits)).value)
    if (exchange.chat.messages.length) return serveChat(c, inference, dialect, exchange)
    // A request to load or unload. The daemon decides that, since the GPU is shared.
    inference.planner.listing(c.var.caller, exchange.chat.model)
    return c.body(`${JSON.stringify(exchange.reply(EMPTY_REPLY))}\n`, 200, { 'content-type': 'application/json' })
  }

const showRequest = z.object({ model: optional(z.string()), name: optional(z.string()) })

const show: Handler = async (c, inference) => {
  const fields = check(showRequest, await readJson(c))
  const name = fields.model || fields.name
  if (!name) throw invalid('model', "expected a model's name")
  return c.json(showOf(inference.planner.listing(c.var.caller, name)))
}

const tags: Handler = async (c, inference) =>
  c.json({ models: await Promise.all(inference.planner.listings(c.var.caller).map(tagOf)) })

const running: Handler = async (c, inference) => {
  const models = inference.planner.listings(c.var.caller).filter(({ online, loaded }) => online && loaded)
  return c.json({ models: await Promise.all(models.map(runningOf)) })
}

// Not a 403, which Home Assistant would take for a wrong key.
const refuseManagement: Handler = () => {
  throw new Fault('bad_request', "Models can't be managed through hearthgate. Its owner does that on the home machine.")
}

export const ollama: Api = {
  error: ollamaError,
  routes: [
    ['POST', '/api/chat', answer(ollamaChat)],
    ['POST', '/api/generate', answer(ollamaGenerate)],
    ['POST', '/api/embed', embed],
    ['POST', '/api/embeddings', embedOne],
    ['POST', '/api/show', show],
    ['GET', '/api/tags', tags],
    ['GET', '/api/ps', running],
    ['GET', '/api/version', (c) => c.json({ version: API_VERSION })],
    ...MANAGEMENT.map((name): Endpoint => ['ALL', `/api/${name}`, refuseManagement]),
    ['ALL', '/api/*', notFound],
  ],
}
