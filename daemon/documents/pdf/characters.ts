// Mends the characters that a PDF's fonts give, and tells when they give nonsense.

/** Scripts that put no spaces between words, with their punctuation. */
const UNSPACED = '[\\p{sc=Han}\\u3001-\\u30ff\\uff01-\\uff9f]'
const STRAY_SPACE = new RegExp(`(?<=${UNSPACED}) (?=${UNSPACED})`, 'gu')
const UNSPACED_PAIR = new RegExp(`^${UNSPACED}{2}$`, 'u')

/** Kangxi radicals, ligatures, and the shapes of Arabic letters and of vertical punctuation. */
const COMPATIBLE = /[\u2e9f\u2ef3\u2f00-\u2fd5\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]/g
/** Radicals that share a glyph with a character, and that Unicode's normal forms leave alone. Each is before its own. */
const RADICALS = new Map(
  `⺎兀 ⺏尣 ⺐尢 ⺒巳 ⺓幺 ⺛旡 ⺝月 ⺞歺 ⺠民 ⺩王 ⺫罒 ⺯糹 ⻁虎 ⻄西 ⻅见 ⻆角 ⻉贝 ⻋车 ⻐钅 ⻑長 ⻒镸 ⻓长 ⻔门 ⻗雨 ⻘青 ⻙韦 ⻚页 ⻛风
  ⻜飞 ⻝食 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿 ⻯竜 ⻰龙 ⻱龜 ⻲亀`
    .split(/\s+/)
    .map((pair) => [pair.charAt(0), pair.charAt(1)]),
)

const MEANINGLESS = /[\p{Cc}\p{Co}\p{Cn}\p{Cs}\ufffd]/gu
/** Glyph numbers taken for characters put Han beside scripts that no word mixes with it. */
const MIXED =
  /[\p{sc=Han}\p{sc=Hangul}][\u0530-\u1dff\ua000-\uabff]|[\u0530-\u1dff\ua000-\uabff][\p{sc=Han}\p{sc=Hangul}]/gu
const MAX_NONSENSE_SHARE = 0.05
const MIN_NONSENSE = 3

export const needsNoSpace = (before: string, after: string) => UNSPACED_PAIR.test(before.slice(-1) + after.charAt(0))

export function ordinary(text: string, isJapanese: boolean) {
  // Symbol fonts draw their bullets and ticks with private characters.
  if (/^\p{Co}$/u.test(text)) return '•'
  // The door radical's normal form is the Chinese character, which Japanese doesn't use.
  return (isJapanese ? text.replaceAll('\u2f3e', '戸') : text)
    .replace(COMPATIBLE, (character) => character.normalize('NFKC'))
    .replace(/[\u2e80-\u2ef3]/g, (radical) => RADICALS.get(radical) ?? radical)
}

/** pdf.js takes wide letter spacing for spaces. A character without meaning is marked, so that its loss shows. */
export const tidy = (text: string) => text.replace(STRAY_SPACE, '').replace(MEANINGLESS, '\ufffd').trim()

export function isNonsense(text: string) {
  const count = (text.match(MEANINGLESS)?.length ?? 0) + (text.match(MIXED)?.length ?? 0)
  return count >= MIN_NONSENSE && count > text.length * MAX_NONSENSE_SHARE
}
