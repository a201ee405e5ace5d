// What an assistant changed. The gateway writes it from the runs, whatever the model says.
import type { MessageValues, NamesIn, Say } from './language.ts'

/** `done_earlier` was done by an earlier try of the same request, and was not repeated. */
export type WriteOutcome = 'done' | 'done_earlier' | 'failed' | 'denied' | 'waiting' | 'unknown'

export interface Write {
  tool: string
  /** What it is about, such as a path, if its arguments say. */
  target?: string
  outcome: WriteOutcome
}

/** What a task still lacks. */
export interface Missing {
  code: NamesIn<'missing'>
  values: MessageValues
}

export interface Receipt {
  /** Every call of a writing tool, in order. Only an assistant's answer has it. */
  writes?: Write[]
  /** The assistant has no tool that writes. */
  readOnly?: true
  /** The assistant's tool servers that this person may not use, and the people who can grant them. */
  ungranted?: { servers: string[]; owners: string[] }
}

const MOST_NAMED = 10

export const mayHaveChanged = ({ outcome }: Write) => ['done', 'done_earlier', 'unknown'].includes(outcome)

/** Whether people have to be shown it. */
export const matters = ({ writes, readOnly, ungranted }: Receipt) =>
  !!writes && (!readOnly || !!ungranted || writes.length > 0)

export const grantNotice = (say: Say, { servers, owners }: NonNullable<Receipt['ungranted']>) =>
  say('receipt.ungranted', {
    servers: servers.join(', '),
    owners: say.list(owners, 'disjunction') || say('receipt.theOwner'),
  })

export const missingLabel = (say: Say, { code, values }: Missing) => say(`missing.${code}`, values)

export const unfinishedNotice = (say: Say, missing: Missing) =>
  say('receipt.unfinished', { missing: missingLabel(say, missing) })

/** The whole receipt in one line, for apps that show only text. Undefined if it doesn't matter. */
export function receiptLine(say: Say, receipt: Receipt): string | undefined {
  if (!matters(receipt)) return undefined
  const { writes = [], ungranted } = receipt
  const groups = [...new Set(writes.map(({ outcome }) => outcome))].map((outcome) => {
    const some = writes.filter((write) => write.outcome === outcome)
    const calls = some.slice(0, MOST_NAMED).map(named).join(', ')
    const more = Math.max(0, some.length - MOST_NAMED)
    return say('receipt.group', { outcome: say(`outcome.${outcome}`), calls, more })
  })
  const nothing = !writes.some(mayHaveChanged) && say('receipt.nothing')
  return [nothing, ...groups, ungranted && grantNotice(say, ungranted)].filter(Boolean).join(' ').replace(/\s+/g, ' ')
}

/** For words that a model or a file chose, which must stay text in a Markdown view. */
export const inCode = (text: string) => `\`${text.replaceAll('`', "'").replace(/\s+/g, ' ')}\``

const named = ({ tool, target }: Write) => inCode(target ? `${tool} ${target}` : tool)
