import type * as z from 'zod'
import { readTextFile } from '../../cli/config-file.ts'
import { Fault } from '../../shared/faults.ts'

/** One line of a file, which knows where it is for the sake of messages. */
export class Line {
  readonly value: unknown
  readonly number: number
  readonly #file: string

  constructor(file: string, number: number, text: string) {
    this.#file = file
    this.number = number
    try {
      this.value = JSON.parse(text)
    } catch (error) {
      throw this.mistake(`write one whole JSON object on each line (${(error as Error).message})`)
    }
  }

  mistake(fix: string): Fault {
    return new Fault('setup', `${this.#file}, line ${this.number}: ${fix}`)
  }

  read<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const { data, error } = schema.safeParse(this.value)
    if (!error) return data
    // A misspelt key also makes a required one go missing; the misspelling is the cause.
    const issue = error.issues.find(({ code }) => code === 'unrecognized_keys') ?? error.issues[0]
    throw this.mistake([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '))
  }
}

export const readLines = (file: string): Line[] =>
  readTextFile(file)
    .split(/\r\n?|\n/)
    .flatMap((text, index) => (text.trim() ? [new Line(file, index + 1, text.trim())] : []))
