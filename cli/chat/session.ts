import type OpenAI from 'openai'
import type { OpenAiModel } from '../../shared/api/models.ts'
import { Fault } from '../../shared/faults.ts'
import { findModel } from '../../shared/model-names.ts'
import { GatewayClient, locateGateway } from '../admin/client.ts'
import type { GatewayFlags } from '../admin/options.ts'
import { readNote } from '../data-dir.ts'
import { printable, table } from '../terminal.ts'
import { type Answered, AnswerPrinter } from './answer.ts'
import { Keyboard } from './keyboard.ts'

const HELP = `/tools         the tools of this assistant
/stats         time and tokens of the last answer, and in all
/clear         forget the conversation
/model [NAME]  list the models, or change to one
/exit          leave (also Ctrl-D)
Ctrl-C stops an answer.`

class Session {
  readonly #client: GatewayClient
  readonly #keyboard = new Keyboard()
  #homeOnly: boolean
  #models: (OpenAiModel['hearthgate'] & { name: string })[] = []
  #model = ''
  #messages: OpenAI.ChatCompletionMessageParam[] = []
  readonly #answers: Answered[] = []

  constructor(client: GatewayClient, homeOnly = false) {
    this.#client = client
    this.#homeOnly = homeOnly
  }

  async run(model?: string): Promise<void> {
    try {
      console.log(printable(`${await this.#choose(model)} /help lists the commands.`))
      this.#keyboard.onTyping = () => this.#prepare()
      for (
        let line = await this.#keyboard.ask('> ');
        line !== undefined && line.trim() !== '/exit';
        line = await this.#keyboard.ask('> ')
      ) {
        const [, command, argument] = /^\/([a-z]+)(?:\s+(.+?))?\s*$/.exec(line) ?? []
        if (command) console.log(printable(await this.#obey(command, argument).catch(({ message }) => message)))
        else if (line.trim()) await this.#say(line)
        else if (this.#answers.at(-1)?.stopped && this.#messages.length)
          await this.#say('Go on from where you stopped.')
      }
    } finally {
      this.#keyboard.close()
    }
  }

  /** If it fails, the answer is only slower. */
  #prepare(): void {
    const body = { model: this.#model, messages: [...this.#messages, { role: 'user', content: '.' }] }
    this.#client.open('POST', '/v1/chat/completions', body, { 'x-hearthgate-prepare': '1' }).catch(() => {})
  }

  async #say(content: string): Promise<void> {
    const messages = [...this.#messages, { role: 'user', content } as const]
    const answer = await new AnswerPrinter(this.#client, this.#keyboard).print(this.#model, messages, this.#homeOnly)
    this.#answers.push(answer)
    const { text, ran, stopped, failed } = answer
    if (failed && !process.stdin.isTTY) process.exitCode = 1
    if (failed && !ran.length) return
    // The gateway keeps no history, so only this tells the model what not to do again.
    const progress = (stopped || failed) && ran.length ? `\n(Done before I was interrupted: ${ran.join('; ')})` : ''
    this.#messages = [...messages, { role: 'assistant', content: text + progress || '(stopped)' }]
  }

  async #obey(command: string, argument?: string): Promise<string> {
    if (command === 'clear') {
      this.#messages = []
      return 'The conversation is forgotten.'
    }
    if (command === 'stats') return statistics(this.#answers)
    if (command === 'tools') return this.#tools()
    if (command !== 'model') return HELP
    if (argument) return this.#choose(argument)
    return table(
      this.#models.map(({ name, assistant, online }) => [name, assistant ? 'assistant' : '', online ? '' : 'offline']),
    )
  }

  async #choose(name?: string): Promise<string> {
    const listed = await this.#client.list<OpenAiModel>('/v1/models')
    this.#models = listed.map(({ id, hearthgate }) => ({ ...hearthgate, name: id })).filter(({ chat }) => chat)
    const names = this.#models.map((each) => each.name)
    const model = this.#models.find((each) =>
      name ? each.name === findModel(names, name) : !each.provider && (each.online || each.cloud),
    )
    if (!model)
      throw new Fault(
        'setup',
        name ? `there is no chat model named ${name}. Choose from: ${names.join(', ')}` : 'no chat model is online.',
      )
    const before = this.#models.find((each) => each.name === this.#model)
    // What a home-only model was told, or its tools returned, must not leave with a question to another.
    const mustStay = before && !before.cloud && this.#messages.length > 0 && !this.#homeOnly && model.cloud
    this.#homeOnly ||= Boolean(mustStay)
    this.#model = model.name
    if (process.stdin.isTTY) this.#prepare()
    return `Chatting with ${model.name}${mustStay ? ', at home only from now on' : ''}.`
  }

  async #tools(): Promise<string> {
    const tools = await this.#client.list<{ name: string; server: string; approval: boolean }>(
      `/v1/tools?model=${encodeURIComponent(this.#model)}`,
    )
    return (
      table(tools.map(({ name, server, approval }) => [name, server, approval ? 'asks first' : ''])) ||
      'It has no tools that you may use.'
    )
  }
}

function statistics(answers: Answered[]): string {
  const last = answers.at(-1)
  if (!last) return 'There has been no answer yet.'
  const row = (label: string, some: Answered[]) => {
    const sum = (read: (answer: Answered) => number | undefined) =>
      some.reduce((total, each) => total + (read(each) ?? 0), 0)
    const written = sum(({ usage }) => usage?.completion_tokens)
    const firstMs = sum(({ firstTokenMs }) => firstTokenMs)
    const writingMs = sum(({ usage, totalMs, firstTokenMs = 0 }) => usage && totalMs - firstTokenMs)
    const speed = (1000 * written) / Math.max(1, writingMs)
    const counts = [
      sum(({ ran }) => ran.length),
      sum(({ report }) => report?.repairs?.length),
      sum(({ report }) => Number(report?.route === 'cloud')),
    ]
    return [
      label,
      `${Math.round(firstMs / some.length)} ms`,
      sum(({ usage }) => usage?.prompt_tokens),
      written,
      speed.toFixed(1),
      ...counts,
    ]
  }
  const heads = ['', 'FIRST TOKEN', 'TOKENS IN', 'TOKENS OUT', 'TOKENS/S', 'TOOL RUNS', 'REPAIRS', 'FROM CLOUD']
  return table([heads, row('Last', [last]), row(`All ${answers.length}`, answers)])
}

export async function runChat(
  model: string | undefined,
  flags: GatewayFlags & { key?: string; homeOnly?: boolean },
): Promise<void> {
  const { url, dataDir } = locateGateway(flags)
  const key = flags.key ?? readNote(dataDir, 'owner.key')
  if (!key) throw new Fault('setup', 'give an API key with --key or HEARTHGATE_KEY.')
  await new Session(new GatewayClient(url, key), flags.homeOnly).run(model)
}
