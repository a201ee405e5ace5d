import { computed, effect, signal } from '@preact/signals'
import type { Problem } from '../shared/faults.ts'
import { isLanguage, type Language, type Say, speaker } from '../shared/language.ts'
import { stored } from './stored.ts'

const RETRY_MS = 2000

/** The bundler makes each file that these paths can name a script of its own. */
const everyday = (language: Language) => import(`../shared/messages/${language}.json`)
const dashboard = (language: Language) => import(`../shared/messages/dashboard/${language}.json`)

/** Only owners ever load the dashboard's messages. */
export const needsDashboardMessages = signal(false)

/** A copy of the person's choice, so that the page has it before the gateway answers. */
export const chosenLanguage = stored<Language | null>('language', null)

const languageOf = (locale: string) => locale.split('-')[0]
export const language = computed(
  () => [chosenLanguage.value, ...navigator.languages.map(languageOf)].find(isLanguage) ?? 'en',
)

/** Unset until the first messages have loaded. */
export const speaking = signal<Say | undefined>(undefined)

/** A browser does not ask twice for a script that failed, so only a fresh page can try again. */
function reloadOnceReachable(): undefined {
  setTimeout(
    () => fetch('/healthz').then(({ ok }) => (ok ? location.reload() : reloadOnceReachable()), reloadOnceReachable),
    RETRY_MS,
  )
}

effect(() => {
  const wanted = language.value
  // Dates and numbers follow the browser's region where it has one for the language.
  const locale = navigator.languages.find((each) => languageOf(each) === wanted) ?? wanted
  const loads = needsDashboardMessages.value ? [everyday, dashboard] : [everyday]
  let isCurrent = true
  void Promise.all(loads.map((load) => load(wanted)))
    .catch(reloadOnceReachable)
    .then((files) => {
      if (!isCurrent || !files) return
      document.documentElement.lang = wanted
      speaking.value = speaker(locale, Object.assign({}, ...files.map((file) => file.default)))
    })
  return () => {
    isCurrent = false
  }
})

const current = () => speaking.value as Say

/** Whatever uses it while it is drawn is drawn again in a new language. */
export const t: Say = Object.defineProperty(
  Object.assign((...asked: Parameters<Say>) => current()(...asked), {
    known: (key: string) => current().known(key),
    list: (...asked: Parameters<Say['list']>) => current().list(...asked),
    locale: '',
  }),
  'locale',
  { get: () => current().locale },
)

export const problemText = ({ code, values }: Problem) => t(t.known(`problem.${code}`) ?? 'problem.internal', values)

export const number = (value: number) => value.toLocaleString(t.locale)

export const day = (at: number) => new Date(at).toLocaleDateString(t.locale, { dateStyle: 'medium' })

export const moment = (at: number) =>
  new Date(at).toLocaleString(t.locale, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' })
