import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { NO_QUESTION, prefixOf } from '../../gateway/policies/prepare/prefix.ts'
import { estimatePrompt } from '../../shared/tokens.ts'
import { tool } from '../support/tools.ts'

const content = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 300, size: 'max' })
const turn = fc.record({ role: fc.constantFrom('user', 'assistant'), content })
const prompt = fc
  .tuple(fc.option(content), fc.array(turn, { minLength: 1 }), fc.nat(5))
  .map(([system, turns, count]) => ({
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...turns],
    tools: count ? Array.from({ length: count }, (_, n) => tool(`tool_${n}`, { id: { type: 'string' } })) : undefined,
  }))

test('a prefix is a true start of its prompt, in whole characters, and ends in a question', () => {
  const holds = (whole, tokens) => {
    const prefix = prefixOf(whole, tokens)
    if (!prefix) return void expect(tokens).toBeGreaterThan(estimatePrompt(whole) * 0.8)
    expect(prefix.messages.at(-1).role).toBe('user')
    expect(prefix.tools).toEqual(whole.tools?.slice(0, prefix.tools.length))
    const kept = prefix.messages.filter((each) => each !== NO_QUESTION)
    expect(kept.slice(0, -1)).toEqual(whole.messages.slice(0, Math.max(0, kept.length - 1)))
    const last = kept.at(-1)?.content ?? ''
    expect(last.isWellFormed()).toBe(true)
    // Half a pair of surrogates is replaced.
    if (last) expect(whole.messages[kept.length - 1].content.startsWith(last.slice(0, -1))).toBe(true)
  }
  fc.assert(fc.property(prompt, fc.integer({ min: 1, max: 3000 }), holds), { seed: 17, numRuns: 500 })
})
