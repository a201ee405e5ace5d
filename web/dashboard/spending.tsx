import type { GatewayStatus } from '../../shared/api/status.ts'
import { money } from '../../shared/status-wording.ts'
import { number, t } from '../language.ts'
import { personOf, Table } from './table.tsx'

export function Spending({ status: { providers = [], spent = [], currency, people } }: { status: GatewayStatus }) {
  if (!providers.length && !spent.length) return null
  const sum = (amount: number) => money(t, amount, currency)
  const ofProviders = providers.map(
    ({ provider, tokensToday, tokensPerDay, costThisMonth: cost, costPerMonth: cap }) => [
      provider,
      t('common.partOf', { part: number(tokensToday), whole: number(tokensPerDay) }),
      cost === undefined
        ? '–'
        : cap === undefined
          ? sum(cost)
          : t('common.partOf', { part: sum(cost), whole: sum(cap) }),
    ],
  )
  const ofPeople = spent
    .toSorted((a, b) => b.cost - a.cost)
    .map(({ userId, provider, cost }) => [personOf(userId, people), provider, sum(cost)])
  return (
    <section class="card">
      <h2>{t('money.title')}</h2>
      <Table
        heads={[t('head.provider'), t('head.tokensToday'), t('head.thisMonth')]}
        rows={ofProviders}
        empty={t('overview.noCloud')}
      />
      <Table heads={[t('head.who'), t('head.provider'), t('head.thisMonth')]} rows={ofPeople} empty={t('money.none')} />
    </section>
  )
}
