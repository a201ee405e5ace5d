export const tool = (name, properties, required = Object.keys(properties), more = {}) => ({
  type: 'function' as const,
  function: {
    name,
    description: name,
    parameters: { type: 'object', properties, required, additionalProperties: false, ...more },
  },
})

export const FORECAST = tool('forecast', { city: { type: 'string' }, days: { type: 'integer' } }, ['city'])
