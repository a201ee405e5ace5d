/** Cuts text that comes in pieces into lines. Only "\n" ends one: JSON may hold U+2028, at which `readline` also cuts. */
export class LineSplitter {
  /** The start of a line whose end has not come yet. */
  rest = ''

  /** Returns the lines that `piece` completes. */
  feed(piece: string): string[] {
    const lines = piece.split('\n')
    lines[0] = this.rest + lines[0]
    this.rest = lines.pop() ?? ''
    return lines
  }
}
