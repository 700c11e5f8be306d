import ChartLine from 'lucide-react/dist/esm/icons/chart-line';
import type { ReactNode } from 'react';
import { useApi, useParams } from '../../data/hooks.ts';
import type { Overview } from '../../data/types.ts';
import { Segments } from '../../ui/controls.tsx';
import { count, percent, useMoney } from '../../ui/format.tsx';
import { Badge, Empty, Heading, Loaded } from '../../ui/parts.tsx';
import { Breakdowns, REFRESH_MS } from './breakdowns.tsx';
import { LineChart } from './chart.tsx';

const WINDOWS: Record<string, { label: string; steps: Intl.DateTimeFormatOptions }> = {
  '1h': { label: '1 hour', steps: { timeStyle: 'short' } },
  '24h': { label: '24 hours', steps: { weekday: 'short', hour: 'numeric' } },
  '7d': { label: '7 days', steps: { month: 'short', day: 'numeric', hour: 'numeric' } },
  '30d': { label: '30 days', steps: { month: 'short', day: 'numeric' } },
};

export function OverviewPage(): ReactNode {
  const [params, change] = useParams();
  const window = params.window && Object.hasOwn(WINDOWS, params.window) ? params.window : '24h';
  const overview = useApi<Overview>('/overview', { query: { window }, everyMs: REFRESH_MS, keepsLast: true });
  return (
    <>
      <Heading title="Overview">
        <Segments
          label="Window"
          value={window}
          options={Object.entries(WINDOWS).map(([name, { label }]) => [name, label])}
          onChange={(name) => change({ window: name })}
        />
      </Heading>
      <Loaded from={overview}>
        {(answer) => (
          <>
            <Headline overview={answer} window={window} />
            <Breakdowns overview={answer} window={window} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Headline({
  overview: { current, previous, series },
  window,
}: {
  overview: Overview;
  window: string;
}): ReactNode {
  const [params, change] = useParams();
  const money = useMoney();
  const metrics = [
    { field: 'revenue', name: 'Net revenue', format: money, least: 400 },
    { field: 'orders', name: 'Orders', format: count, least: 4 },
    { field: 'conversion', name: 'Conversion', format: percent, least: 0.04 },
    { field: 'average_order', name: 'Average order', format: money, least: 400 },
  ] as const;
  const chosen = metrics.find(({ field }) => field === params.metric) ?? metrics[0];
  const points = series.map((step) => ({
    label: new Date(step.starts_at).toLocaleString('en', WINDOWS[window]?.steps),
    current: step.current[chosen.field] ?? 0,
    previous: step.previous[chosen.field] ?? 0,
  }));
  return (
    <section className="card headline" aria-label="Sales">
      <div className="metrics">
        {metrics.map(({ field, name, format }) => {
          const [now, before] = [current[field], previous[field]];
          return (
            <button
              key={field}
              aria-pressed={field === chosen.field}
              onClick={() => change({ metric: field })}
            >
              <span className="muted">{name}</span>
              <span className="row">
                <span className="figure">{now === null ? '–' : format(now)}</span>
                {now !== null && !!before && <Change share={now / before - 1} />}
              </span>
              <small>{before === null ? 'None' : format(before)} the period before</small>
            </button>
          );
        })}
      </div>
      {current.checkouts + current.orders === 0 ? (
        <Empty
          icon={ChartLine}
          title={`No checkouts in the last ${WINDOWS[window]?.label.replace(/^1 /, '')}`}
        >
          Sales are drawn here as they come in.
        </Empty>
      ) : (
        <LineChart points={points} {...chosen} />
      )}
    </section>
  );
}

function Change({ share }: { share: number }): ReactNode {
  const text = percent(Math.abs(share));
  if (text === '0%') return <Badge>{text}</Badge>;
  return <Badge tone={share > 0 ? 'good' : 'bad'}>{`${share > 0 ? '+' : '−'}${text}`}</Badge>;
}
