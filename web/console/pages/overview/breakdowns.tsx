import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../data/client.ts';
import { useApi, useCan } from '../../data/hooks.ts';
import type { Overview, RunTally } from '../../data/types.ts';
import { count, dollars, percent, protocolName, useMoney, words } from '../../ui/format.tsx';
import { Badge, Card, Empty, Facts, Loaded } from '../../ui/parts.tsx';
import { type Bar, Bars } from './chart.tsx';

export const REFRESH_MS = 15_000;
const CRITICAL_STOCK = 10;
const DAY_MS = 86_400_000;

export function Breakdowns({ overview, window }: { overview: Overview; window: string }): ReactNode {
  const { since, until, current, previous, by_agent, by_protocol, declines } = overview;
  const money = useMoney();
  const barOf = (label: string, { revenue, orders, conversion }: Overview['current']): Bar => ({
    label,
    value: revenue,
    text: money(revenue),
    detail: `${count(orders)} ${orders === 1 ? 'order' : 'orders'}${conversion === null ? '' : ` · ${percent(conversion)} conversion`}`,
  });
  const cost = ({ promotions, discounts }: Overview['current']): number => promotions + discounts;
  return (
    <div className="tiles">
      <Card title="By agent">
        <BarsOr none="No sales" of={by_agent.map((each) => barOf(each.name ?? words(each.id), each))} />
      </Card>
      <Card title="By protocol">
        <BarsOr none="No sales" of={by_protocol.map((each) => barOf(protocolName(each.id), each))} />
      </Card>
      <Card
        title="Declines"
        aside={declines.length > 0 && <Link href="/checkouts?status=declined">See checkouts</Link>}
      >
        <BarsOr
          none="No declines"
          tone="bad"
          of={declines.map((each) => ({
            label: words(each.cause),
            value: each.count,
            text: count(each.count),
          }))}
        />
      </Card>
      <Card title="Promotion cost">
        <p className="figure">{money(cost(current))}</p>
        <Facts
          of={{
            Promotions: money(current.promotions),
            Codes: money(current.discounts),
            'The period before': money(cost(previous)),
          }}
        />
      </Card>
      {useCan('risk:read') && <Recovered days={(Date.parse(until) - Date.parse(since)) / DAY_MS} />}
      {useCan('admin') && <Models window={window} />}
      <Funnel since={since} />
      {useCan('catalog:read') && <LowStock />}
    </div>
  );
}

function BarsOr({ none, ...bars }: { none: string; of: Bar[]; tone?: 'bad' }): ReactNode {
  return bars.of.length > 0 ? <Bars {...bars} /> : <Empty title={`${none} in this window`} />;
}

function Funnel({ since }: { since: string }): ReactNode {
  const money = useMoney();
  const funnel = useApi<Record<'impressions' | 'clicks' | 'purchases' | 'revenue', number>>(
    '/recommendations/funnel',
    {
      query: { since },
      everyMs: REFRESH_MS,
      keepsLast: true,
    },
  );
  return (
    <Card title="Recommendations" aside={!!funnel.data?.revenue && `${money(funnel.data.revenue)} sold`}>
      <Loaded from={funnel}>
        {({ impressions, clicks, purchases }) => {
          const stages = Object.entries({ Shown: impressions, Clicked: clicks, Bought: purchases }).map(
            ([label, value], at) => ({
              label,
              value,
              text: count(value),
              detail: at > 0 ? `${percent(value / impressions)} of those shown` : undefined,
            }),
          );
          return <BarsOr none="No suggestions" of={impressions > 0 ? stages : []} />;
        }}
      </Loaded>
    </Card>
  );
}

function Recovered({ days }: { days: number }): ReactNode {
  const money = useMoney();
  const report = useApi<Record<'sent' | 'resumed' | 'orders' | 'revenue', number>>('/recovery/report', {
    query: { days },
    everyMs: REFRESH_MS,
    keepsLast: true,
  });
  return (
    <Card title="Recovered revenue">
      <Loaded from={report}>
        {({ sent, resumed, orders, revenue }) => (
          <>
            <p className="figure">{money(revenue)}</p>
            <Facts
              of={{
                'Messages sent': count(sent),
                'Checkouts resumed': count(resumed),
                Orders: count(orders),
              }}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Models({ window }: { window: string }): ReactNode {
  const totals = useApi<{ data: RunTally[] }>('/run-totals', {
    query: { window },
    everyMs: REFRESH_MS,
    keepsLast: true,
  });
  return (
    <Card title="Model cost">
      <Loaded from={totals}>
        {({ data }) => {
          const sum = (field: 'runs' | 'cost_usd', outcome?: string): number =>
            data.reduce(
              (total, tally) => total + (tally.outcome === (outcome ?? tally.outcome) ? tally[field] : 0),
              0,
            );
          return (
            <>
              <p className="figure">{dollars(sum('cost_usd'))}</p>
              <Facts
                of={{
                  'Decided by a model': count(sum('runs', 'model')),
                  'Decided by rules': count(sum('runs', 'policy')),
                  Fallbacks: count(sum('runs', 'fallback')),
                }}
              />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function LowStock(): ReactNode {
  const low = useApi<{ data: { id: string; title: string; stock: number }[] }>('/low_stock', {
    query: { limit: 8 },
    everyMs: REFRESH_MS,
  });
  return (
    <Card title="Low stock">
      <Loaded from={low}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty title="Nothing is running low" />
          ) : (
            <ul className="stock">
              {data.map(({ id, title, stock }) => (
                <li key={id}>
                  <Link href={path`/catalog?q=${id}`}>{title}</Link>
                  <Badge tone={stock <= CRITICAL_STOCK ? 'bad' : 'warn'}>
                    {stock > 0 ? `${stock} left` : 'Sold out'}
                  </Badge>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
