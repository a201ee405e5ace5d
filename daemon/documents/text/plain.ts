import { SectionWriter } from '../sections.ts'
import { decode } from './decode.ts'

export function read(bytes: Buffer) {
  const writer = new SectionWriter()
  writer.write(decode(bytes))
  return writer.finish()
}
