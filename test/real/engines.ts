// Real engines on ports and in a model folder of their own, so that the developer's are left alone.
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { startOllama } from '../../cli/first-run/ollama-server.ts'
import { CACHE, condaInstall, isOnPath } from '../../cli/first-run/programs.ts'
import { CHAT_MODELS, EMBEDDING_MODELS, firstAvailable, importModel } from '../../cli/first-run/starter-models.ts'
import { freePort } from '../support/network.ts'
import { Part } from '../support/part.ts'

const programOf = (name: string, program: string) => (isOnPath(program) ? program : condaInstall(name, program))

export async function startRealOllama() {
  const url = `http://127.0.0.1:${await freePort()}`
  const { stop } = await startOllama(await programOf('ollama', 'ollama'), url, {
    OLLAMA_MODELS: join(CACHE, 'test-models'),
  })
  const show = (model) => fetch(`${url}/api/show`, { method: 'POST', body: JSON.stringify({ model }) })
  async function bring(choices) {
    const model = await firstAvailable(choices)
    if (!(await show(model.name)).ok) await importModel(url, model, () => {})
    // llama-server reads the file that Ollama converted.
    return {
      name: `${model.name}:latest`,
      file: /^FROM (\/.+)$/m.exec((await (await show(model.name)).json()).modelfile)[1],
    }
  }
  return { url, stop, chat: await bring(CHAT_MODELS), embedder: await bring(EMBEDDING_MODELS) }
}

export const startLlamaServer = ({ name, file }, ...flags: string[]) =>
  launchLlama('-m', file, '--alias', name, ...flags)

/** Without a model of its own, llama-server starts a further server for each file in `folder` that is asked for. */
export function startLlamaRouter({ file }, folder: string, name: string, ...flags: string[]) {
  symlinkSync(file, join(folder, `${name}.gguf`))
  return launchLlama('--models-dir', folder, ...flags)
}

async function launchLlama(...flags: string[]) {
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const command = [await programOf('llama.cpp', 'llama-server'), '--port', `${port}`, '-np', '1', ...flags]
  const server = new Part(
    () => ({ command }),
    async () => (await fetch(`${url}/health`)).ok,
  )
  await server.start()
  return { url, stop: () => server.kill() }
}
