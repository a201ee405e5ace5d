import { defineConfig } from 'drizzle-kit'

export default defineConfig({
  dialect: 'sqlite',
  driver: 'durable-sqlite',
  schema: './gateway/store/tables',
  out: './gateway/store/migrations',
})
