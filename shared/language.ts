// The languages that people are spoken to in. Each has a file of ICU messages in messages/, and one in messages/dashboard/.
import { IntlMessageFormat } from 'intl-messageformat'
import type dashboard from './messages/dashboard/en.json'
import type everyday from './messages/en.json'

/** Each by its own name, which is how somebody who reads only that one finds it. */
export const LANGUAGES = { en: 'English', de: 'Deutsch', es: 'Español', ja: '日本語', ko: '한국어' }

export type Language = keyof typeof LANGUAGES
export type Messages = typeof everyday & typeof dashboard
export type MessageKey = keyof Messages
export type MessageValues = Record<string, string | number>
/** The names of the messages whose keys begin with `Group` and a dot. */
export type NamesIn<Group extends string, Key = MessageKey> = Key extends `${Group}.${infer Name}` ? Name : never

/** Gives a message in one language. */
export interface Say {
  (key: MessageKey, values?: MessageValues): string
  /** For a code that another version may have written. */
  known(key: string): MessageKey | undefined
  list(items: string[], type?: Intl.ListFormatType): string
  locale: string
}

export const isLanguage = (code: unknown): code is Language =>
  typeof code === 'string' && Object.hasOwn(LANGUAGES, code)

export function speaker(locale: string, messages: Messages): Say {
  const formats = new Map<MessageKey, IntlMessageFormat>()
  function say(key: MessageKey, values?: MessageValues): string {
    const format = formats.get(key) ?? new IntlMessageFormat(messages[key], locale, undefined, { ignoreTag: true })
    formats.set(key, format)
    return format.format(values) as string
  }
  return Object.assign(say, {
    known: (key: string) => (Object.hasOwn(messages, key) ? (key as MessageKey) : undefined),
    list: (items: string[], type?: Intl.ListFormatType) => new Intl.ListFormat(locale, { type }).format(items),
    locale,
  })
}
