import { CsvError, type Options, parse } from 'csv-parse/sync'
import { MAX_TEXT_CHARACTERS } from '../../../shared/documents.ts'
import { sheetBlocks } from '../blocks.ts'
import { textTooLong, unreadable } from '../refusals.ts'
import { documentOf } from '../sections.ts'
import { decode } from './decode.ts'

/** The first wins a tie, since a file with semicolons often has a decimal comma in every row. */
const DELIMITERS = ['\t', ';', ',', '|']
/** Excel's way to name the delimiter. */
const DECLARATION = /^sep=(.)\n/i
const SAMPLE_ROWS = 50

const OPTIONS: Options = {
  record_delimiter: ['\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  ltrim: true,
}

/** How many of the first rows the delimiter splits, and how many of those into equally many cells. */
function score(sample: string, delimiter: string) {
  if (!sample.includes(delimiter)) return 0
  const rows = parse(sample, { ...OPTIONS, delimiter, to: SAMPLE_ROWS, skip_records_with_error: true })
  const split = rows.filter((row) => row.length > 1)
  const widths = Map.groupBy(split, (row) => row.length)
  const alike = Math.max(0, ...Array.from(widths.values(), (group) => group.length))
  return split.length * 2 >= rows.length ? split.length + alike : 0
}

// The library's own `delimiter_auto` throws on any character outside ASCII.
function delimiterOf(text: string) {
  const scores = DELIMITERS.map((delimiter) => score(text.slice(0, 100_000), delimiter))
  const best = Math.max(...scores)
  return best > 0 ? DELIMITERS[scores.indexOf(best)] : ','
}

export function read(bytes: Buffer) {
  const text = decode(bytes)
  const [declaration = '', delimiter = delimiterOf(text)] = DECLARATION.exec(text) ?? []
  let characters = 0
  const keepFilled = (row: string[]) => {
    if (!row.some(Boolean)) return null
    characters += row.join('').length + 4
    if (characters > MAX_TEXT_CHARACTERS) throw textTooLong()
    return row
  }
  try {
    const rows = parse(text.slice(declaration.length), { ...OPTIONS, delimiter, on_record: keepFilled })
    return documentOf(sheetBlocks(rows))
  } catch (error) {
    throw error instanceof CsvError && error.code === 'CSV_QUOTE_NOT_CLOSED' ? unreadable('openQuote') : error
  }
}
