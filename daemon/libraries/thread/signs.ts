/**
 * The sign of each number of each vector, one bit each: 48 bytes for 384 numbers. All of them can be in memory and be
 * scanned in a few milliseconds, which finds the few vectors that are worth reading from disk.
 */
export class Signs {
  readonly width: number
  readonly #rowBytes: number
  #bits: Uint8Array
  readonly #ids: number[] = []
  readonly #rows = new Map<number, number>()

  constructor(width: number) {
    this.width = width
    this.#rowBytes = Math.ceil(width / 8)
    this.#bits = new Uint8Array(64 * this.#rowBytes)
  }

  add(id: number, vector: Int8Array): void {
    const start = this.#ids.length * this.#rowBytes
    if (start === this.#bits.length) this.#bits = new Uint8Array((this.#bits.buffer as ArrayBuffer).transfer(2 * start))
    this.#rows.set(id, this.#ids.push(id) - 1)
    for (let byte = 0; byte < this.#rowBytes; byte++) {
      let bits = 0
      for (let bit = 0; bit < 8; bit++) if ((vector[8 * byte + bit] ?? 0) > 0) bits |= 1 << bit
      this.#bits[start + byte] = bits
    }
  }

  /** The last row takes its place. */
  remove(id: number): void {
    const row = this.#rows.get(id)
    if (row === undefined) return
    const last = this.#ids.pop() as number
    const from = this.#ids.length * this.#rowBytes
    this.#rows.delete(id)
    if (last === id) return
    this.#bits.copyWithin(row * this.#rowBytes, from, from + this.#rowBytes)
    this.#ids[row] = last
    this.#rows.set(last, row)
  }

  /** The ids of about the `count` nearest, in no order. */
  near(query: Float32Array, count: number): number[] {
    const [bits, rowBytes] = [this.#bits, this.#rowBytes]
    // What each value of each byte adds to a score.
    const worth = new Float32Array(rowBytes * 256)
    for (let byte = 0; byte < rowBytes; byte++)
      for (let value = 1; value < 256; value++) {
        const highest = 31 - Math.clz32(value)
        worth[256 * byte + value] =
          (worth[256 * byte + (value ^ (1 << highest))] as number) + (query[8 * byte + highest] ?? 0)
      }
    const scores = new Float32Array(this.#ids.length)
    for (let row = 0, at = 0; row < scores.length; row++) {
      let score = 0
      for (let byte = 0; byte < rowBytes; byte++) score += worth[256 * byte + (bits[at++] as number)] as number
      scores[row] = score
    }
    const least = scores.toSorted().at(-count) ?? -Infinity
    const scoring = (fits: (score: number) => boolean) => this.#ids.filter((_, row) => fits(scores[row] as number))
    return [...scoring((score) => score > least), ...scoring((score) => score === least)].slice(0, count)
  }
}
