// Each kind of request resolves to whether its answer was right, or throws the error that it was given.
// A stream tells `onWait` how long each piece of its text took to come.
import { streamed } from '../support/client.ts'
import { EMBEDDER, embeddingOf, MODEL } from '../support/engine.ts'
import { question, TOOL_FAILED, wordsOf } from './answers.ts'

const whole = (id) => wordsOf(id).join('')

async function stream(client, id, fields, { signal, onWait }, expected) {
  let heardAt = performance.now()
  const { text, finish, error } = await streamed(client, question(id), fields, { signal }, ({ choices }) => {
    if (!choices[0]?.delta.content) return
    onWait(performance.now() - heardAt)
    heardAt = performance.now()
  })
  if (text === TOOL_FAILED) throw { error: { code: 'tool error, told to the model' } }
  if (error && expected.startsWith(text)) throw error
  const isRight = text === expected && finish === 'stop'
  if (!isRight) console.error({ id, expected, text, finish })
  return isRight
}

/** `promised` gathers what the gateway has acknowledged, which must still be there at the end. */
export function requestKinds({ home, anywhere, homebody, device }, promised) {
  const streams = [anywhere, homebody].map(
    (client) =>
      function streamedReply(id, watch) {
        return stream(client, id, {}, watch, whole(id))
      },
  )
  const others = [
    function assistant(id, watch) {
      return stream(homebody, id, { model: 'helper' }, watch, `echo of ${id}`)
    },
    async function wholeReply(id, { signal }) {
      const reply = await anywhere.openai.chat.completions.create(
        { model: MODEL, messages: [{ role: 'user', content: question(id) }] },
        { signal },
      )
      if (reply.hearthgate.route === 'cloud') promised.cloudTokens += reply.usage.total_tokens
      return reply.choices[0].message.content === whole(id)
    },
    async function embeddings(id, { signal }) {
      const input = wordsOf(id)
      const { data } = await homebody.openai.embeddings.create({ model: EMBEDDER, input }, { signal })
      return JSON.stringify(data.map((row) => row.embedding)) === JSON.stringify(input.map(embeddingOf))
    },
  ]
  async function write(id) {
    if (promised.users.length < 50) promised.users.push((await home.addUser(id)).id)
    const move = { action: 'ask', position: 0, model: MODEL, homeOnly: true, text: question(id) }
    promised.conversations.push((await device.json('POST', '/app/api/conversations', move)).conversation.id)
    return true
  }
  return [...Array(14).fill(streams).flat(), ...others, ...others, write]
}
