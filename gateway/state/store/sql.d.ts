declare module '*/migrations.js' {
  const migrations: Parameters<typeof import('drizzle-orm/durable-sqlite/migrator').migrate>[1]
  export default migrations
}

declare module '*.sql' {
  const text: string
  export default text
}
