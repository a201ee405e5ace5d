// pdf.js carries on past what it can't read, and tells only the console. This process has no other use for that.

const PATTERNS = {
  hasLargePicture: /Image exceeded maximum allowed size/,
  hasLostText: /getTextContent - ignoring|Invalid stream|getContentStream|Unterminated|Empty "\w+" stream/,
  hasLostFont: /loadFont - |Font ".*" is not available/,
}

const none = () => ({ hasLargePicture: false, hasLostText: false, hasLostFont: false })
let seen = none()

console.warn = (message: unknown) => {
  for (const kind of Object.keys(PATTERNS) as (keyof typeof PATTERNS)[])
    seen[kind] ||= PATTERNS[kind].test(String(message))
}

export const warnings = {
  /** What pdf.js has warned of since the last call. */
  take() {
    const taken = seen
    seen = none()
    return taken
  },
}
