export interface Finding {
  level: 'ok' | 'warn' | 'fail'
  check: string
  message: string
  fix?: string
}

export const ok = (check: string, message: string): Finding => ({ level: 'ok', check, message })
export const warn = (check: string, message: string, fix: string): Finding => ({ level: 'warn', check, message, fix })
export const fail = (check: string, message: string, fix: string): Finding => ({ level: 'fail', check, message, fix })
