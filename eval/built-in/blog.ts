import type { Question, Suite } from '../suites/suite.ts'
import { MULTI_ARGUMENT, PARALLEL, type Pair, SINGLE } from './blog-calls.ts'
import { LOOK_ALIKE, NO_TOOL } from './blog-no-calls.ts'
import { BLOG_TOOLS } from './blog-tools.ts'

const PAIRS: Record<string, Pair[]> = {
  single: SINGLE,
  'multi-argument': MULTI_ARGUMENT,
  parallel: PARALLEL,
  'no-tool': NO_TOOL,
  'look-alike': LOOK_ALIKE,
}

const questionsIn = (language: 'ko' | 'en'): Question[] =>
  Object.entries(PAIRS).flatMap(([type, pairs]) =>
    pairs.map((pair, index) => ({
      id: `${language}-${type}-${index + 1}`,
      language,
      type,
      messages: [{ role: 'user', content: pair[language] }],
      tools: BLOG_TOOLS,
      expect: pair.expect ?? [],
    })),
  )

/** The same 60 questions in Korean and in English, over four tools with strict schemas. */
export const blog: Suite = {
  name: 'blog',
  labels: 'model-labelled',
  trials: 1,
  questions: [...questionsIn('ko'), ...questionsIn('en')],
}
