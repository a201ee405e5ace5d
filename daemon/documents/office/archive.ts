// The zip archive that a DOCX, XLSX or PPTX file is. Only the parts that hold text are ever unpacked.
import { posix } from 'node:path'
import { crc32 } from 'node:zlib'
import yauzl, { type Entry, type ZipFile } from 'yauzl'
import { saveAs, unreadable } from '../refusals.ts'
import { type Element, parseXml, type Taker } from './xml.ts'

/** Several times what the longest text allowed takes as XML. */
const MAX_UNPACKED_BYTES = 400e6
/** Real XML packs to between a tenth and a hundredth, and a run of one byte to a thousandth. */
const MAX_RATIO = 300
const ALWAYS_ALLOWED_BYTES = 10e6

/** The container of the old formats, which also holds a new file that has a password. */
const COMPOUND_FILE = 'd0cf11e0a1b11ae1'
const ENCRYPTED_STREAM = Buffer.from('EncryptedPackage', 'utf16le')

export interface Relation {
  /** The last word of its URL, such as `styles`. */
  type: string
  path: string
}

export class Archive {
  readonly #zip: ZipFile
  readonly #entries = new Map<string, Entry>()
  #unpackedBytes = 0

  private constructor(zip: ZipFile) {
    this.#zip = zip
  }

  /** Gives the archive and the path of its main part. */
  static async open(bytes: Buffer, format: string) {
    if (bytes.toString('hex', 0, 8) === COMPOUND_FILE)
      throw bytes.includes(ENCRYPTED_STREAM) ? unreadable('locked') : saveAs(format)
    const archive = new Archive(await yauzl.fromBufferPromise(bytes, { lazyEntries: true }))
    for await (const entry of archive.#zip.eachEntry()) {
      if (entry.isEncrypted()) throw unreadable('locked')
      const isXml = /\.(xml|rels)$/i.test(entry.fileName)
      if (isXml && entry.uncompressedSize > Math.max(ALWAYS_ALLOWED_BYTES, entry.compressedSize * MAX_RATIO))
        throw unreadable('bomb')
      archive.#entries.set(entry.fileName.toLowerCase(), entry)
    }
    const [main] = pathsOf(await archive.relations(''), 'officeDocument')
    if (!main) throw archive.#entries.has('content.xml') ? saveAs(format) : unreadable('damaged')
    return { archive, main }
  }

  xml(path: string | undefined, take?: Taker): Promise<Element> {
    return parseXml(this.#unpack(path ?? ''), take)
  }

  /** The first part of a type, if there is one. */
  async related(relations: Map<string, Relation>, type: string, take?: Taker) {
    const [path] = pathsOf(relations, type)
    return path === undefined ? undefined : this.xml(path, take)
  }

  /** The parts that this one refers to, by id. Links to anything outside the file are left out. */
  async relations(from: string) {
    const relations = new Map<string, Relation>()
    const folder = posix.dirname(from)
    const list = posix.join(folder, '_rels', `${posix.basename(from)}.rels`)
    if (!this.#entries.has(list.toLowerCase())) return relations
    for (const each of (await this.xml(list)).children) {
      if (each.get('TargetMode') === 'External') continue
      const path = posix.resolve('/', folder, each.get('Target') ?? '').slice(1)
      relations.set(each.get('Id') ?? '', { type: posix.basename(each.get('Type') ?? ''), path })
    }
    return relations
  }

  async *#unpack(path: string) {
    const entry = this.#entries.get(path.toLowerCase())
    if (!entry) throw unreadable('damaged')
    // yauzl stops at the size that an entry states, so that size can be trusted. It leaves the checksum to us.
    this.#unpackedBytes += entry.uncompressedSize
    if (this.#unpackedBytes > MAX_UNPACKED_BYTES) throw unreadable('bomb')
    const utf8 = new TextDecoder('utf-8', { fatal: true })
    let checksum = 0
    for await (const chunk of await this.#zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum)
      yield utf8.decode(chunk, { stream: true })
    }
    if (checksum !== entry.crc32) throw unreadable('damaged')
  }
}

export const pathsOf = (relations: Map<string, Relation>, type: string) =>
  [...relations.values()].filter((relation) => relation.type === type).map(({ path }) => path)
