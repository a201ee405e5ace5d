// What an assistant changed. The gateway writes it from the runs, whatever the model says.

/** `done_earlier` was done by an earlier try of the same request, and was not repeated. */
export type WriteOutcome = 'done' | 'done_earlier' | 'failed' | 'denied' | 'waiting' | 'unknown'

export interface Write {
  tool: string
  /** What it is about, such as a path, if its arguments say. */
  target?: string
  outcome: WriteOutcome
}

export interface Receipt {
  /** Every call of a writing tool, in order. Only an assistant's answer has it. */
  writes?: Write[]
  /** The assistant has no tool that writes. */
  readOnly?: true
  /** The assistant's tool servers that this person may not use, and the people who can grant them. */
  ungranted?: { servers: string[]; owners: string[] }
}

export const OUTCOME_LABELS: Record<WriteOutcome, string> = {
  done: 'Done',
  done_earlier: 'Done earlier',
  failed: 'Failed',
  denied: 'Not allowed',
  waiting: 'Waiting for approval',
  unknown: 'Not known whether it took effect, so please check',
}

const MOST_NAMED = 10

export const mayHaveChanged = ({ outcome }: Write) => ['done', 'done_earlier', 'unknown'].includes(outcome)

/** Whether people have to be shown it. */
export const matters = ({ writes, readOnly, ungranted }: Receipt) =>
  !!writes && (!readOnly || !!ungranted || writes.length > 0)

export const NOTHING_CHANGED = 'Nothing was changed.'

export function grantNotice({ servers, owners }: NonNullable<Receipt['ungranted']>): string {
  return `You may not use this assistant's tools from ${servers.join(', ')}: ask ${owners.join(' or ') || 'the owner'}.`
}

/** The whole receipt in one line, for apps that show only text. Undefined if it doesn't matter. */
export function receiptLine(receipt: Receipt): string | undefined {
  if (!matters(receipt)) return undefined
  const { writes = [], ungranted } = receipt
  const groups = [...Map.groupBy(writes, ({ outcome }) => outcome)].map(([outcome, some]) => {
    const more = some.length > MOST_NAMED ? ` and ${some.length - MOST_NAMED} more` : ''
    return `${OUTCOME_LABELS[outcome]}: ${some.slice(0, MOST_NAMED).map(named).join(', ')}${more}.`
  })
  const sentences = [!writes.some(mayHaveChanged) && NOTHING_CHANGED, ...groups, ungranted && grantNotice(ungranted)]
  return sentences.filter(Boolean).join(' ').replace(/\s+/g, ' ')
}

/** For words that a model or a file chose, which must stay text in a Markdown view. */
export const inCode = (text: string) => `\`${text.replaceAll('`', "'").replace(/\s+/g, ' ')}\``

const named = ({ tool, target }: Write) => inCode(target ? `${tool} ${target}` : tool)
