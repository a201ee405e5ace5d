import { isLanguage, LANGUAGES, type Language } from '../../shared/language.ts'
import { chosenLanguage, t } from '../language.ts'

export const LanguagePicker = ({ onPick }: { onPick(language: Language | null): unknown }) => (
  <label>
    {t('language.label')}
    <select
      value={chosenLanguage.value ?? ''}
      onChange={({ currentTarget: { value } }) => onPick(isLanguage(value) ? value : null)}
    >
      <option value="">{t('language.ofBrowser')}</option>
      {Object.entries(LANGUAGES).map(([code, name]) => (
        <option key={code} value={code} lang={code}>
          {name}
        </option>
      ))}
    </select>
  </label>
)
