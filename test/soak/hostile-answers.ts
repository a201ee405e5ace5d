// What the engine says when the hostile member asks. A model can be talked into any of these.
import type { ScriptedAnswer } from '../support/answer.ts'
import type { EngineRequest } from '../support/engine.ts'

export const TOOL = 'store'
export const FIELDS = Array.from({ length: 250 }, (_, n) => `field${n}`)

const repeating = (piece: string, characters: number) => (answer: ScriptedAnswer) =>
  answer.pace(Array(Math.ceil(characters / 4000)).fill(piece.repeat(4000 / piece.length)))

const REPLIES = {
  brackets: repeating('. [#', 240_000),
  openings: repeating('<tool_call>{"a":[', 200_000),
  // This is more than the sockets on the way can hold, so the gateway has to pause the engine.
  flood: repeating('more words ', 12_000_000),
  slip: (answer) =>
    answer.call(TOOL, { ...Object.fromEntries(FIELDS.map((name) => [name, 1])), field0: '0' }, { fragment: 500 }),
  nearMatch: (answer) => answer.call(TOOL, { text: `${'a'.repeat(60)}!` }),
  deepCall: (answer) => answer.call(TOOL, `{"text":${'['.repeat(50_000)}`, { fragment: 4000 }),
  manyCalls(answer) {
    for (let n = 0; n < 2000; n++) answer.call(TOOL, { text: `${n}` }, { fragment: 100 })
  },
} satisfies Record<string, (answer: ScriptedAnswer) => unknown>

export const askFor = (reply: keyof typeof REPLIES) => `hostile ${reply}`

/** The script that this prompt asks for, if it is the hostile member's. */
export const hostileReplyTo = ({ prompt }: EngineRequest) => REPLIES[/^hostile (\w+)/m.exec(prompt)?.[1]]
