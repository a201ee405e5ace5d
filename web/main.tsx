import { render } from 'preact'
import { api } from './api.ts'
import { App } from './app.tsx'

// This renews the sign-in's cookie. If it fails, the live line says why.
api('GET', '/app/api/me').catch(() => {})
render(<App />, document.body)
