import { showsToolResults } from '../../gateway/policies/fit/tool-role.ts'
import { guard } from '../../gateway/policies/guard/index.ts'
import { NO_AIDS } from '../../shared/aids.ts'
import type { Chat, Tool } from '../../shared/chat.ts'
import type { Budget } from '../../shared/config/schema.ts'
import { type Backend, collect, finishOf, reportOf } from '../../shared/events.ts'
import type { ModelProfile } from '../../shared/inventory.ts'
import { type Finding, ok, warn } from './finding.ts'

const STEP_MS = 5 * 60_000
const SMALL_CONTEXT = 8192
/** A usual conversation, which the suggested budget has to cover. */
const USUAL_PROMPT_TOKENS = 2000
const TIMER: Tool = {
  type: 'function',
  function: {
    name: 'start_timer',
    description: 'Starts a countdown.',
    parameters: { type: 'object', properties: { minutes: { type: 'integer', minimum: 1 } }, required: ['minutes'] },
  },
}

/** A prompt that is read this fast needs no cache. */
const QUICK_MS = 200
const MORE_CACHES: Record<string, string> = {
  ollama:
    'If there is memory for it, start Ollama with OLLAMA_NUM_PARALLEL=2 and OLLAMA_MULTIUSER_CACHE=1, and write slots: 2.',
  'llama-server': 'Start a recent llama-server without --cache-ram 0, or with -np 2.',
  vllm: 'Start vLLM with --enable-prefix-caching.',
  'mlx-vlm': 'Start it with APC_ENABLED=1.',
}

const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`

export async function* checkModel(
  backend: Backend,
  model: ModelProfile,
  budget: Budget,
  engineKind: string,
): AsyncGenerator<Finding> {
  const { name, context } = model
  const asking = (content: string, maxTokens: number): Chat => ({
    model: name,
    messages: [{ role: 'user', content }],
    maxTokens,
    think: false,
    params: {},
  })
  const cold = await timed(backend, asking('Hi', 1))
  yield ok(
    'cold start',
    model.loaded
      ? `${name} was already loaded, so it was not measured`
      : `${name} took ${seconds(cold.totalMs)} to load`,
  )

  const raise = `Raise it where the engine is started, or for Ollama in daemon.context.`
  if (!context)
    yield warn(
      'context',
      "the engine doesn't say, and may cut long prompts in silence",
      `Write it as daemon.models.${name}.context.`,
    )
  else
    yield context < SMALL_CONTEXT
      ? warn('context', `${context} tokens, which agents soon outgrow`, raise)
      : ok('context', `${context} tokens`)

  yield await checkTools(backend, model, { ...asking('Start a timer for 12 minutes.', 512), tools: [TIMER] })
  const shown = model.tools && (model.toolRole ?? (await showsToolResults(backend, name, AbortSignal.timeout(STEP_MS))))
  yield ok(
    'tool results',
    shown ? 'the template shows them' : 'the template drops them, so they are sent as labelled user messages',
  )
  yield ok(
    'constraints',
    model.stripsConstraints
      ? 'the engine strips patterns and ranges, so they are restated in descriptions'
      : 'the engine is not known to strip any',
  )

  // It starts with something new, so that no cache answers for it.
  const filler = `${crypto.randomUUID()} ${'The kettle is on the stove. '.repeat(Math.min(100, (context ?? Infinity) / 20))}`
  const { firstMs, totalMs, usage } = await timed(backend, asking(`${filler}\nTell a long story about it.`, 96))
  const readingMs = (USUAL_PROMPT_TOKENS * firstMs) / (usage.prompt || filler.length / 4)
  const writing =
    usage.completion > 1 && totalMs > firstMs
      ? `${((1000 * (usage.completion - 1)) / (totalMs - firstMs)).toFixed(1)} tokens a second`
      : 'too little to time'
  yield ok('speed', `it writes ${writing}, and would read ${USUAL_PROMPT_TOKENS} tokens in ${seconds(readingMs)}`)
  await timed(backend, asking(`${crypto.randomUUID()} ${'Somebody else asks. '.repeat(20)}`, 1))
  const again = await timed(backend, asking(`${filler}\nTell a long story about it.`, 1))
  yield again.firstMs < firstMs / 2 || firstMs < QUICK_MS
    ? ok('cache', "a conversation is not slowed by another person's turn")
    : warn(
        'cache',
        "a conversation is read again in full after another person's turn",
        MORE_CACHES[engineKind] ?? 'Give the engine more slots, if it has such a setting.',
      )
  const suggested = Math.max(2, Math.ceil((1.5 * readingMs + (model.loaded ? 0 : cold.totalMs)) / 1000))
  const message = `${suggested}s for the first token would keep such a prompt home, and it is ${budget.firstToken / 1000}s`
  yield suggested * 1000 > budget.firstToken
    ? warn('budget', message, `With a cloud, write budget: { firstToken: ${suggested}s }`)
    : ok('budget', message)
}

async function checkTools(backend: Backend, model: ModelProfile, chat: Chat): Promise<Finding> {
  const guarded = guard(backend, {
    abilities: model,
    aids: NO_AIDS,
    learn: (found) => Object.assign(model, found),
    mayThink: () => false,
  })
  const reply = await collect(guarded(chat, AbortSignal.timeout(STEP_MS))).catch(() => undefined)
  const how = model.tools ? 'native' : 'given through the prompt'
  const repairs = reply && reportOf(reply.finish).repairs.filter((each) => each !== 'prompted_tools')
  if (reply?.calls.length)
    return ok('tools', `${how}; a test call was valid${repairs?.length ? ` after ${repairs.join(', ')}` : ''}`)
  return warn(
    'tools',
    `${how}; the model made no valid call when asked for one`,
    'Measure it with "hearthgate eval", or take a model that is trained for tools.',
  )
}

async function timed(backend: Backend, chat: Chat) {
  const began = performance.now()
  let firstMs = 0
  let usage = { prompt: 0, completion: 0 }
  for await (const batch of backend(chat, AbortSignal.timeout(STEP_MS))) {
    firstMs ||= performance.now() - began
    usage = finishOf(batch)?.usage ?? usage
  }
  return { firstMs, totalMs: performance.now() - began, usage }
}
