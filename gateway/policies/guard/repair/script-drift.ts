// Models trained mostly on Chinese write 东京 for a user's 東京, and the tool then finds nothing.

import { isObject } from '../../../../shared/json.ts'
import { contains, scanned, spend } from '../../../../shared/work.ts'
import type { History } from '../history.ts'
import table from './han-variants.generated.json' with { type: 'json' }

const HAN = /[\u3400-\u9fff]/
const HAN_RUNS = /[\u3400-\u9fff]+/g
const WORDS = /[\u3041-\u30ff\u3400-\u9fff]+/g
const WANTS_OTHER_SCRIPT =
  /[簡简繁][体體]|中[国國][語语]|中文|日[語语文]|翻[訳译譯]|[訳译譯]して|번역|중국어|translat|chinese|simplified|traditional/i
const LONGEST_VALUE = 2000

let variants: Map<string, string> | undefined

/** The same for the Japanese, traditional and simplified forms of a text, and as long as the text. */
export function folded(text: string): string {
  if (!HAN.test(scanned(text))) return text
  spend(2 * text.length)
  variants ??= new Map([...table.from].map((char, at) => [char, table.to.charAt(at)]))
  return text.replace(HAN_RUNS, (run) => Array.from(run, (char) => variants?.get(char) ?? char).join(''))
}

export const mayHaveDrifted = (json: string) => /[\u3400-\u9fff]|\\u[3-9]/.test(json)

/** Gives words the spelling that the user gave them. */
export function undrifted(value: unknown, history: History): unknown {
  const { userWords } = history
  if (!HAN.test(userWords) || WANTS_OTHER_SCRIPT.test(userWords)) return value
  const foldedWords = folded(userWords)
  const known = new Map<string, string | undefined>()

  function usersSpelling(word: string): string | undefined {
    if (!known.has(word)) known.set(word, findSpelling(word))
    return known.get(word)
  }

  function findSpelling(word: string): string | undefined {
    if (word.length < 2) return undefined
    const spellings = new Set<string>()
    const sought = folded(word)
    if (!contains(foldedWords, sought)) return undefined
    for (let at = foldedWords.indexOf(sought); at >= 0; at = foldedWords.indexOf(sought, at + 1))
      spellings.add(scanned(userWords.slice(at, at + word.length)))
    if (spellings.has(word) || contains(history.otherWords, word)) return word
    return spellings.size === 1 ? [...spellings][0] : undefined
  }

  function restore(text: string): string {
    let balance = 0
    const restoreRun = (run: string) => {
      // Models add 都, 市 or 駅 to a name.
      const start = usersSpelling(run) ?? usersSpelling(run.slice(0, -1)) ?? ''
      balance += 2 * start.length - run.length
      return start + run.slice(start.length)
    }
    // With its kana, a word such as 買い物 is long enough to be told from chance.
    const restored = text.replace(WORDS, (word) =>
      usersSpelling(word) ? restoreRun(word) : word.replace(HAN_RUNS, restoreRun),
    )
    // Text that is mostly the model's own is in the script that the model chose.
    return balance >= 0 ? restored : text
  }

  function walk(each: unknown): unknown {
    if (typeof each === 'string') return each.length <= LONGEST_VALUE ? restore(each) : each
    if (Array.isArray(each)) return each.map(walk)
    return isObject(each) ? Object.fromEntries(Object.entries(each).map(([key, member]) => [key, walk(member)])) : each
  }
  return walk(value)
}
