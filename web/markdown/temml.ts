import temml from 'temml'

/** Throws if it is not valid TeX. A bare % would hide the rest of its line, and a model means per cent by it. */
export const draw = (tex: string, holder: HTMLElement, displayMode: boolean) =>
  temml.render(tex.replace(/(?<!\\)%/g, '\\%'), holder, { displayMode, throwOnError: true, maxSize: [20, 400] })
