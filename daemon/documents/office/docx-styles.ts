import type { Element } from './xml.ts'

/** Styles could be based on each other in a circle. */
const MAX_ANCESTORS = 10
/** The outline level that means "not a heading". */
const BODY_LEVEL = 9

/** What a paragraph is, by its own properties and those of its styles. */
export class Styles {
  readonly #styles: Map<string | undefined, Element>

  constructor(part?: Element) {
    this.#styles = new Map(part?.all('style').map((style) => [style.get('styleId'), style]))
  }

  describe(own: Element | undefined) {
    const styles: Element[] = []
    for (let id = own?.value('pStyle'); id && styles.length < MAX_ANCESTORS; id = styles.at(-1)?.value('basedOn')) {
      const style = this.#styles.get(id)
      if (!style) break
      styles.push(style)
    }
    const properties = [own, ...styles.map((style) => style.child('pPr'))]
    const inherited = (read: (each: Element) => string | undefined) =>
      properties.map((each) => each && read(each)).find((value) => value !== undefined)

    // The file holds the built-in styles under these names, in whatever language Word shows them.
    const builtIn = /^(?:heading (\d)|title)$/i.exec(styles[0]?.value('name') ?? '')
    const outline = Number(inherited((each) => each.value('outlineLvl')) ?? BODY_LEVEL)
    const builtInLevel = builtIn ? Number(builtIn[1] ?? 1) : 0
    return {
      headingLevel: outline >= 0 && outline < BODY_LEVEL ? outline + 1 : builtInLevel,
      list: inherited((each) => each.child('numPr')?.value('numId')),
      depth: Math.min(Math.abs(Number(inherited((each) => each.child('numPr')?.value('ilvl')))) || 0, 8),
    }
  }
}
