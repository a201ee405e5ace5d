import { LRUCache } from 'lru-cache'

const MAX_ITEMS = 10_000
const MAX_CHARACTERS = 4_000_000

/**
 * The latest answers by item id, in memory only. By default the Vercel AI SDK sends the id of an earlier answer
 * in place of its text. An id is random, and only the caller who got the answer knows it.
 */
export const recentTexts = new LRUCache<string, string>({
  max: MAX_ITEMS,
  maxSize: MAX_CHARACTERS,
  sizeCalculation: (text) => text.length + 1,
})
