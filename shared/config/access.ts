/** Top-level keys. */
export const accessKeys = {}
