// For the gateway and the terminal. The web app loads only the language that it shows.
import { type Language, type Say, speaker } from '../language.ts'
import de from './de.json' with { type: 'json' }
import en from './en.json' with { type: 'json' }
import es from './es.json' with { type: 'json' }
import ja from './ja.json' with { type: 'json' }
import ko from './ko.json' with { type: 'json' }

export const english = speaker('en', en)

const SPEAKERS: Record<Language, Say> = {
  en: english,
  de: speaker('de', de),
  es: speaker('es', es),
  ja: speaker('ja', ja),
  ko: speaker('ko', ko),
}

export const sayTo = ({ language }: { language: Language | null }) => SPEAKERS[language ?? 'en']
