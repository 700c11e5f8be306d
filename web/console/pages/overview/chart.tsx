import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from 'react';

export interface Point {
  label: string;
  current: number;
  previous: number;
}

interface ChartProps {
  name: string;
  points: Point[];
  format: (value: number, notation?: 'compact') => string;
  /** The least that the axis reaches, so that its marks stay distinct. */
  least: number;
}

const MARKS = [4, 3, 2, 1, 0];

/** Four steps of 1, 2 or 5 times a power of ten. */
function ceilingOf(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest / 4));
  return 4 * power * ([1, 2, 5].find((step) => 4 * step * power >= highest) ?? 10);
}

/** This period as a line over the one before. The pointer or the arrow keys read off a step. */
export function LineChart({ name, points, format, least }: ChartProps): ReactNode {
  const [chosen, choose] = useState<number>();
  const last = points.length - 1;
  const top = ceilingOf(Math.max(least, ...points.flatMap(({ current, previous }) => [current, previous])));
  const x = (at: number): number => (100 * at) / last;
  const y = (value: number): number => 100 - (100 * Math.max(0, value)) / top;
  const line = (period: 'current' | 'previous'): string =>
    points.map((point, at) => `${x(at)},${y(point[period])}`).join(' ');

  function point({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.round((last * (clientX - left)) / width));
  }
  function step({ key }: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) choose(Math.min(last, Math.max(0, (chosen ?? last) + by)));
  }

  const shown = points[chosen ?? -1];
  return (
    <div className="chart">
      <div className="y-axis" aria-hidden>
        {MARKS.map((mark) => (
          <span key={mark}>{format((top * mark) / 4, 'compact')}</span>
        ))}
      </div>
      <div
        className="plot"
        role="group"
        aria-label={`${name} over time. The arrow keys read each step.`}
        tabIndex={0}
        onPointerMove={point}
        onKeyDown={step}
        onPointerLeave={() => choose(undefined)}
        onBlur={() => choose(undefined)}
      >
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          <path className="grid" d={MARKS.map((mark) => `M0,${25 * mark}H100`).join('')} />
          <polygon className="area" points={`0,100 ${line('current')} 100,100`} />
          <polyline className="previous" points={line('previous')} />
          <polyline className="current" points={line('current')} />
          {shown && <path className="cursor" d={`M${x(chosen ?? 0)},0V100`} />}
        </svg>
        <div role="status">
          {shown && (
            <div
              className="tip"
              style={{
                left: `${x(chosen ?? 0)}%`,
                translate: (chosen ?? 0) > last / 2 ? 'calc(-100% - 8px)' : '8px',
              }}
            >
              <small>{shown.label}</small>
              <p className="strong">{format(shown.current)}</p>
              <small>{format(shown.previous)} the period before</small>
            </div>
          )}
        </div>
      </div>
      <div className="x-axis" aria-hidden>
        {[0, Math.round(last / 2), last].map((at) => (
          <span key={at}>{points[at]?.label}</span>
        ))}
      </div>
    </div>
  );
}

export interface Bar {
  label: string;
  value: number;
  text: string;
  detail?: string;
}

export function Bars({ of, tone }: { of: Bar[]; tone?: 'bad' }): ReactNode {
  const highest = Math.max(1, ...of.map(({ value }) => value));
  return (
    <ul className="bars">
      {of.map(({ label, value, text, detail }, at) => (
        <li key={at}>
          <span>
            {label} {detail && <small>{detail}</small>}
          </span>
          <span className="strong">{text}</span>
          <span className="meter">
            <span className={tone} style={{ width: `${(100 * Math.max(0, value)) / highest}%` }} />
          </span>
        </li>
      ))}
    </ul>
  );
}
