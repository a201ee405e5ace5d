// Shows a cell's number as its format says.
import { format, isDateFormat } from 'numfmt'
import type { Element } from './xml.ts'

const DATE = 'yyyy-mm-dd'
/** Those that depend on the reader's country are written year first, which nobody misreads. */
const BUILT_IN = Object.entries({
  '0': [1, 59],
  '0.00': [2, 60],
  '#,##0': [3, 61],
  '#,##0.00': [4, 62],
  '#,##0;(#,##0)': [5, 6, 37, 38, 41, 42],
  '#,##0.00;(#,##0.00)': [7, 8, 39, 40, 43, 44],
  '0%': [9, 67],
  '0.00%': [10, 68],
  '0.00E+00': [11],
  '# ?/?': [12],
  '# ??/??': [13],
  [DATE]: [14, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 81],
  'd-mmm-yy': [15],
  'd-mmm': [16, 73],
  'mmm-yy': [17, 74],
  'h:mm AM/PM': [18],
  'h:mm:ss AM/PM': [19],
  'h:mm': [20, 32, 75],
  'h:mm:ss': [21, 33, 76],
  [`${DATE} h:mm`]: [22, 77],
  'mm:ss': [45, 78],
  '[h]:mm:ss': [46, 79],
  'mm:ss.0': [47, 80],
  '##0.0E+0': [48],
})
/** From 1900 to 1904, where old Macs start to count. */
const DAYS_TO_1904 = 1462

/** The pattern without its quoted words, escapes and brackets. */
const codesOf = (pattern: string) => pattern.replace(/"[^"]*"|\\.|\[[^\]]*\]|General|AM\/PM|E[+-]/gi, '')

function formatter(pattern: string, isFrom1904: boolean): (value: number) => string {
  // numfmt knows no eras, such as Japan's, and would give a wrong year.
  const usable = /[ge]|aaa/i.test(codesOf(pattern)) ? DATE : pattern
  // A General cell shows as many digits as its column has room for, up to the 15 that Excel keeps.
  const plain = (value: number) => String(Number(value.toPrecision(15)))
  if (/^(General|@)$/i.test(usable)) return plain
  return (value) => {
    try {
      const isShifted = isFrom1904 && isDateFormat(usable) && /[dy]|mmm/i.test(codesOf(usable))
      return format(usable, isShifted ? value + DAYS_TO_1904 : value)
    } catch {
      return plain(value)
    }
  }
}

/** One function for each of the workbook's cell styles. */
export function numberFormatters(styles: Element | undefined, isFrom1904: boolean) {
  const patterns = new Map(BUILT_IN.flatMap(([pattern, ids]) => ids.map((id) => [id, pattern] as const)))
  for (const each of styles?.child('numFmts')?.children ?? [])
    patterns.set(Number(each.get('numFmtId')), each.get('formatCode') ?? 'General')
  return (styles?.child('cellXfs')?.children ?? []).map((style) =>
    formatter(patterns.get(Number(style.get('numFmtId'))) ?? 'General', isFrom1904),
  )
}
