// For the gateway and the terminal. The web app loads only the language that it shows.
import { type Language, type Say, speaker } from '../language.ts'
import deDashboard from './dashboard/de.json' with { type: 'json' }
import enDashboard from './dashboard/en.json' with { type: 'json' }
import esDashboard from './dashboard/es.json' with { type: 'json' }
import jaDashboard from './dashboard/ja.json' with { type: 'json' }
import koDashboard from './dashboard/ko.json' with { type: 'json' }
import de from './de.json' with { type: 'json' }
import en from './en.json' with { type: 'json' }
import es from './es.json' with { type: 'json' }
import ja from './ja.json' with { type: 'json' }
import ko from './ko.json' with { type: 'json' }

export const english = speaker('en', { ...en, ...enDashboard })

const SPEAKERS: Record<Language, Say> = {
  en: english,
  de: speaker('de', { ...de, ...deDashboard }),
  es: speaker('es', { ...es, ...esDashboard }),
  ja: speaker('ja', { ...ja, ...jaDashboard }),
  ko: speaker('ko', { ...ko, ...koDashboard }),
}

export const sayTo = ({ language }: { language: Language | null }) => SPEAKERS[language ?? 'en']
