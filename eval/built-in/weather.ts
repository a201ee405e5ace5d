import type { Tool } from '../../shared/chat.ts'
import type { Suite } from '../suites/suite.ts'

const getCurrentWeather: Tool = {
  type: 'function',
  function: {
    name: 'get_current_weather',
    description: '指定した場所の現在の天気を調べます。',
    parameters: {
      type: 'object',
      properties: {
        location: { type: 'string', description: '都市の名前' },
        unit: { type: 'string', enum: ['celsius', 'fahrenheit'], description: '気温の単位' },
      },
      required: ['location'],
    },
  },
}

const JAPAN = '(日本国?|japan|jpn?)'
const TOKYO = '(東京都?|とうきょう|トウキョウ|tokyo|tōkyō)'
const GAP = '[ ,、・()]*'

/** One easy question, asked many times: how dependable is a call? */
export const weather: Suite = {
  name: 'weather',
  labels: 'model-labelled',
  trials: 100,
  questions: [
    {
      id: 'tokyo',
      language: 'ja',
      type: 'single',
      messages: [{ role: 'user', content: '今の東京の天気を教えてください。' }],
      tools: [getCurrentWeather],
      expect: [
        {
          name: 'get_current_weather',
          arguments: {
            location: { $matches: `^(${JAPAN}の?${GAP})?(${TOKYO}${GAP}){1,2}(${JAPAN}${GAP})?$` },
            unit: { $optional: { $any: true } },
          },
        },
      ],
    },
  ],
}
