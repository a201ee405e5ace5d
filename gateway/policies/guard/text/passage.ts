// Finds out whether calls start at one place in a reply, and where they end.
import type { Toolbox } from '../toolbox.ts'
import { type Cursor, NO } from './cursor.ts'
import { NAME, type WrittenCall } from './forms/form.ts'
import { jsonForm } from './forms/json.ts'
import { CALL_FENCES, CLOSERS, OPENERS } from './forms/markers.ts'
import { namedForm } from './forms/named.ts'
import { pythonForm } from './forms/python.ts'
import { XML_OPENERS, xmlForm } from './forms/xml.ts'

const FORMS = [xmlForm, jsonForm, pythonForm, namedForm]
const MARKS = [...OPENERS, ...XML_OPENERS]
const BETWEEN_CALLS = /[\s;,]*/y
const STRAY_BRACES = /[} \t]*/y
const CALL_HEAD =
  /^[[{\s]*(?:["']tool_calls["'][\s:[{]*)?(?:["'](?:name|tool|function)["']\s*:\s*["']([\w.-]+)["']\s*,\s*["'](?:arguments|parameters)|([\w.-]+)\(\w+=)/

export interface Passage {
  /** Empty if a call was begun and is broken or cut off. The cursor is then where the reading failed. */
  calls: WrittenCall[]
  /**
   * How surely it was meant as a call: after a model's own call token, as bare JSON or a list,
   * as a line of code, or with the tokens inside a fence, as documentation shows them.
   */
  sign: 'marked' | 'plain' | 'code' | 'shown'
}

/** Throws NO with the cursor where the reading failed. */
function readForm(cursor: Cursor, tools: Toolbox, marked: boolean): WrittenCall[] {
  const start = cursor.at
  let furthest = start
  for (const form of FORMS) {
    try {
      return form(cursor, tools, marked)
    } catch (signal) {
      if (signal !== NO) throw signal
      furthest = Math.max(furthest, cursor.at)
      cursor.at = start
    }
  }
  cursor.at = furthest
  throw NO
}

export const seesMark = (cursor: Cursor) => cursor.ahead(() => cursor.eat(...MARKS))

export function readMarked(cursor: Cursor, tools: Toolbox): Passage {
  const calls: WrittenCall[] = []
  do {
    do cursor.skipSpace()
    while (cursor.eat(...OPENERS))
    const fenced = cursor.eat('```json', '```')
    cursor.skipSpace()
    const begins = cursor.ahead(
      () => /^[[{<]?$/.test(cursor.peek()) || /^(to|call|functions?)\b|_/.test(cursor.run(NAME)),
    )
    try {
      for (const call of readRun(cursor, tools, true)) calls.push(call)
    } catch (signal) {
      if (signal !== NO || !(begins || calls.length)) throw signal
      return { calls: [], sign: 'marked' }
    }
    cursor.run(STRAY_BRACES)
    while (takeAfterSpace(cursor, fenced ? ['```', ...CLOSERS] : CLOSERS));
  } while (cursor.attempt(() => toNextMark(cursor)))
  return { calls, sign: 'marked' }
}

function toNextMark(cursor: Cursor): true {
  cursor.run(BETWEEN_CALLS)
  if (!seesMark(cursor)) throw NO
  return true
}

const takeAfterSpace = (cursor: Cursor, tokens: string[]) =>
  cursor.attempt(() => {
    cursor.skipSpace()
    return cursor.expect(...tokens)
  })

/** Calls that follow each other with nothing but separators between them. */
function readRun(cursor: Cursor, tools: Toolbox, marked: boolean): WrittenCall[] {
  const calls = readForm(cursor, tools, marked)
  for (;;) {
    const end = cursor.at
    cursor.run(BETWEEN_CALLS)
    const isJson = cursor.sees('{')
    const more = marked && isJson ? readForm(cursor, tools, true) : cursor.attempt(() => readForm(cursor, tools, false))
    if (!more) {
      cursor.at = end
      return calls
    }
    for (const call of more) calls.push(call)
  }
}

export function readUnmarked(cursor: Cursor, tools: Toolbox): Passage {
  const start = cursor.at
  try {
    const calls = readRun(cursor, tools, false)
    const isCode = cursor.text[cursor.at - 1] === ')'
    // A template may have written the opening token for the model.
    const closed = takeAfterSpace(cursor, CLOSERS)
    return { calls, sign: closed ? 'marked' : isCode ? 'code' : 'plain' }
  } catch (signal) {
    const cutOff = signal === NO && cursor.ended && cursor.at >= cursor.text.length
    const [, inJson, inCode] = (cutOff && CALL_HEAD.exec(cursor.text.slice(start, start + 300))) || []
    if (!tools.find(inJson ?? inCode ?? '')) throw signal
    return { calls: [], sign: 'plain' }
  }
}

/** A fence that holds calls and nothing else. */
export function readFenced(cursor: Cursor, tools: Toolbox): Passage {
  cursor.expect('```')
  const language = cursor.run(NAME).toLowerCase()
  cursor.skipSpace()
  const forCalls = CALL_FENCES.has(language)
  let passage: Passage
  if (seesMark(cursor)) passage = { ...readMarked(cursor, tools), sign: forCalls ? 'marked' : 'shown' }
  else if (forCalls) passage = { calls: cursor.attempt(() => readRun(cursor, tools, true)) ?? [], sign: 'marked' }
  else passage = readUnmarked(cursor, tools)
  if (!passage.calls.length && passage.sign === 'shown') throw NO
  if (!passage.calls.length) return passage
  cursor.skipSpace()
  if (cursor.peek()) cursor.expect('```')
  return passage
}
