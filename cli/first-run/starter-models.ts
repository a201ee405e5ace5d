// Small, openly licensed models that need no account. Ollama converts their weights itself.
import { createHash } from 'node:crypto'
import { createWriteStream, mkdirSync, mkdtempSync, openAsBlob, rmSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { Agent, fetch } from 'undici'
import { Fault } from '../../shared/faults.ts'
import { CACHE } from './programs.ts'

export interface Starter {
  repo: string
  /** Its name in Ollama. */
  name: string
  settings?: object
}

export interface Download extends Starter {
  files: string[]
  bytes: number
}

const CHATML = {
  template: '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n',
  parameters: { stop: ['<|im_start|>', '<|im_end|>'] },
  quantize: 'q8_0',
}

/** The first of each list that can be had is taken. */
export const CHAT_MODELS: Starter[] = [
  { repo: 'Qwen/Qwen2.5-0.5B-Instruct', name: 'qwen2.5-0.5b', settings: CHATML },
  { repo: 'HuggingFaceTB/SmolLM2-360M-Instruct', name: 'smollm2-360m', settings: CHATML },
]
export const EMBEDDING_MODELS: Starter[] = [{ repo: 'sentence-transformers/all-MiniLM-L6-v2', name: 'all-minilm-l6' }]

const NEEDED = /^(model[\w-]*\.safetensors|(1_Pooling\/)?config\.json|(tokenizer|modules|special|added)\w*\.json)$/
const HUB = process.env.HF_ENDPOINT ?? 'https://huggingface.co'
/** Ollama says nothing while it converts. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 })

async function fromHub(path: string) {
  const response = await fetch(`${HUB}/${path}`)
  if (!response.ok) throw new Fault('setup', `${HUB}/${path} answered HTTP ${response.status}.`)
  return response
}

export async function firstAvailable(choices: Starter[]): Promise<Download> {
  let trouble = ''
  for (const starter of choices) {
    try {
      const listing = await fromHub(`api/models/${starter.repo}/tree/main?recursive=true`)
      const all = (await listing.json()) as { path: string; size: number }[]
      const needed = all.filter(({ path }) => NEEDED.test(path))
      return {
        ...starter,
        files: needed.map(({ path }) => path),
        bytes: needed.reduce((sum, { size }) => sum + size, 0),
      }
    } catch (error) {
      trouble = (error as Error).message
    }
  }
  throw new Fault('setup', `Hugging Face can't be reached (${trouble.slice(0, 200)}).`)
}

export async function importModel(ollamaUrl: string, model: Download, onBytes: (count: number) => void): Promise<void> {
  const post = async (path: string, body: string | Blob) => {
    const response = await fetch(ollamaUrl + path, { method: 'POST', body: body as string, dispatcher })
    const text = await response.text()
    if (!response.ok) throw new Fault('setup', `Ollama could not import ${model.repo}: ${text.slice(0, 300)}`)
  }
  mkdirSync(CACHE, { recursive: true })
  const folder = mkdtempSync(join(CACHE, 'download-'))
  try {
    const files: Record<string, string> = {}
    for (const path of model.files) {
      const copy = join(folder, 'file')
      files[path] = await download(model.repo, path, copy, onBytes)
      await post(`/api/blobs/${files[path]}`, await openAsBlob(copy))
    }
    await post('/api/create', JSON.stringify({ model: model.name, files, ...model.settings, stream: false }))
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

/** Returns the digest by which Ollama knows the file. */
async function download(repo: string, path: string, to: string, onBytes: (count: number) => void): Promise<string> {
  const { body } = await fromHub(`${repo}/resolve/main/${path}`)
  const hash = createHash('sha256')
  async function* counted() {
    for await (const piece of body ?? []) {
      hash.update(piece)
      onBytes(piece.length)
      yield piece
    }
  }
  await pipeline(counted, createWriteStream(to))
  return `sha256:${hash.digest('hex')}`
}
