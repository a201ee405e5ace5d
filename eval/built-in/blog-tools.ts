// The four tools of the blog suite, each with a way to write down the call that a question expects.
import type { JsonSchema, Tool } from '../../shared/chat.ts'
import type { ExpectedCall } from '../suites/suite.ts'

const tool = (name: string, description: string, required: string[], properties: JsonSchema): Tool => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties, required, additionalProperties: false } },
})

const currency = (description: string) => ({ type: 'string', pattern: '^[A-Z]{3}$', description })

export const BLOG_TOOLS = [
  tool('get_weather', 'Get the current weather or the forecast for a city.', ['city'], {
    city: { type: 'string', description: 'Name of the city' },
    days: { type: 'integer', minimum: 1, maximum: 7, default: 1, description: 'Days to cover, from today' },
    unit: { type: 'string', enum: ['celsius', 'fahrenheit'], default: 'celsius' },
  }),
  tool('track_order', 'Look up the delivery status of an order.', ['order_id'], {
    order_id: { type: 'string', pattern: '^ORD-[0-9]{6}$', description: 'Order number, as ORD- and six digits' },
    detail: { type: 'string', enum: ['summary', 'full_history'], default: 'summary' },
  }),
  tool('convert_currency', "Convert an amount of money at today's rate.", ['amount', 'from', 'to'], {
    amount: { type: 'number', minimum: 0.01, maximum: 100_000_000 },
    from: currency('ISO 4217 code of the currency to convert from'),
    to: currency('ISO 4217 code of the currency to convert to'),
  }),
  tool('send_email', 'Send an e-mail.', ['to', 'subject', 'body'], {
    to: { type: 'string', format: 'email', description: "The recipient's address" },
    subject: { type: 'string', maxLength: 80 },
    body: { type: 'string' },
    priority: { type: 'string', enum: ['low', 'normal', 'high'], default: 'normal' },
  }),
]

const UNASKED = { $optional: { $any: true } }

/** Either language is right for either question. */
const CITIES = {
  seoul: '서울(특별시|시)?',
  busan: '부산(광역시|시)?|pusan',
  jeju: '제주(도|시)?|jeju[ -](city|island|si|do)',
  daegu: '대구(광역시|시)?',
  tokyo: '도쿄|동경',
  osaka: '오사카',
  london: '런던',
  paris: '파리',
  berlin: '베를린',
  sydney: '시드니',
  chicago: '시카고',
  'new york': '뉴욕|new york city|nyc',
}

export const weather = (city: keyof typeof CITIES, asked: { days?: number; unit?: string } = {}): ExpectedCall => ({
  name: 'get_weather',
  // A country or region may follow the name.
  arguments: { city: { $matches: `^(${city}|${CITIES[city]})( ?[,(].*)?$` }, unit: UNASKED, ...asked },
})

export const order = (digits: string, detail: unknown = UNASKED): ExpectedCall => ({
  name: 'track_order',
  arguments: { order_id: `ORD-${digits}`, detail },
})

export const convert = (amount: number, from: string, to: string): ExpectedCall => ({
  name: 'convert_currency',
  arguments: { amount, from, to },
})

/** Subject and body are patterns for their key words in both languages, so a greeting around them is no mistake. */
export const email = (to: string, subject: string, body: string, priority?: string): ExpectedCall => ({
  name: 'send_email',
  arguments: { to, subject: { $matches: subject }, body: { $matches: body }, ...(priority && { priority }) },
})
