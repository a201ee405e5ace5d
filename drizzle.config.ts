import { defineConfig } from 'drizzle-kit'

export default defineConfig({
  dialect: 'sqlite',
  driver: 'durable-sqlite',
  schema: './gateway/state/store/tables',
  out: './gateway/state/store/migrations',
})
