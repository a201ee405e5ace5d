import { render } from 'preact'
import { App } from './app.tsx'
import { refreshMe } from './session.ts'

void refreshMe()
render(<App />, document.body)
