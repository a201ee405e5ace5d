export const EVENT_STREAM = 'text/event-stream'

export const dataFrame = (value: unknown) => `data: ${JSON.stringify(value)}\n\n`

/** The JSON of `fields`, left open for more, so that the fixed part of a stream's frames is written only once. */
export const openJson = (fields: object) => `${JSON.stringify(fields).slice(0, -1)},`

export const unixTime = () => Math.floor(Date.now() / 1000)

export const eventFrame = (type: string, fields?: object) => `event: ${type}\n${dataFrame({ type, ...fields })}`

/** When a model's file changed or, where its engine doesn't say, when it was first seen. */
export const dateOf = ({ modifiedAt = 0 }: { modifiedAt?: number }) =>
  new Date(modifiedAt).toISOString().replace('.000', '')
