import hljs from 'highlight.js/lib/common'

/** Longer code would hold the page up while it streams. */
const MOST_CHARACTERS = 20_000

/** HTML in which all of the code is escaped. Undefined if it is to stay plain. */
export const highlighted = (code: string, language: string) =>
  code.length <= MOST_CHARACTERS && hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : undefined
