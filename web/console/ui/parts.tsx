import type { UseQueryResult } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import Check from 'lucide-react/dist/esm/icons/check';
import Copy from 'lucide-react/dist/esm/icons/copy';
import Lock from 'lucide-react/dist/esm/icons/lock';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Scope } from '../../../src/access/scopes.ts';
import { useCan } from '../data/hooks.ts';
import { words } from './format.tsx';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

interface Parent {
  children?: ReactNode;
}

interface HeadingProps extends Parent {
  title: string;
  back?: [href: string, label: string];
  badge?: ReactNode;
  about?: ReactNode;
}

/** A page's title, with its actions as children. */
export function Heading({ title, back, badge, about, children }: HeadingProps): ReactNode {
  return (
    <div className="heading">
      <title>{`${title} · Evertill`}</title>
      <div>
        {back && (
          <Link href={back[0]} className="back">
            {back[1]}
          </Link>
        )}
        <div className="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {about && <p className="muted">{about}</p>}
      </div>
      <div className="row">{children}</div>
    </div>
  );
}

export function Card({ title, aside, children }: Parent & { title: string; aside?: ReactNode }): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div className="row muted">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

const TONES: [Tone, RegExp][] = [
  ['good', /^(completed|confirmed|captured|delivered|succeeded|done|allow|active|on_sale|applied|promoted)$/],
  ['warn', /^(held|hold|challenged|paying|pending|escalated|step_up_auth|paused|stuck|fallback|staged)$/],
  ['bad', /^(declined|failed|capture_failed|block|dead|disputed|sold_out)$/],
  ['info', /^(open|ready|shipped|partially_shipped|running|authorized|capturing|model)$/],
];

const LABELS: Record<string, string> = { challenged: 'Awaiting 3DS', step_up_auth: 'Ask for 3DS' };

export const toneOf = (status: string): Tone =>
  TONES.find(([, statuses]) => statuses.test(status.toLowerCase()))?.[0] ?? 'plain';

export const statusLabel = (status: string): string => LABELS[status.toLowerCase()] ?? words(status);

export function Badge({ tone = 'plain', children }: Parent & { tone?: Tone }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Status({ of }: { of: string }): ReactNode {
  return <Badge tone={toneOf(of)}>{statusLabel(of)}</Badge>;
}

export function Notice({ tone, children }: Parent & { tone: Tone }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Failure({ error }: { error: Error | null }): ReactNode {
  return error && <Notice tone="bad">{error.message}</Notice>;
}

export function Empty({
  icon: Icon,
  title,
  children,
}: Parent & { icon?: LucideIcon; title: string }): ReactNode {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <p className={Icon ? 'strong' : 'muted'}>{title}</p>
      {children && <p className="muted">{children}</p>}
    </div>
  );
}

/** Keeps showing the last answer while a refresh fails. */
export function Loaded<Answer>(props: {
  from: UseQueryResult<Answer>;
  children: (answer: Answer) => ReactNode;
}): ReactNode {
  const { data, error } = props.from;
  if (data !== undefined) return props.children(data);
  return error ? <Failure error={error} /> : <div className="loading" role="status" aria-label="Loading" />;
}

export function Needs({ scope, children }: Parent & { scope: Scope }): ReactNode {
  return useCan(scope) ? children : <Empty icon={Lock} title={`This needs a key with the scope ${scope}`} />;
}

/** Pairs without a value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          !!value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function CopyButton({
  text,
  label,
  showsLabel,
}: {
  text: string;
  label: string;
  showsLabel?: boolean;
}): ReactNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <button
      type="button"
      className={showsLabel ? 'small' : 'icon'}
      aria-label={label}
      // A page over plain HTTP has no clipboard, except on loopback.
      onClick={() => void copy().catch(() => prompt(label, text))}
    >
      {isCopied ? <Check /> : <Copy />}
      {showsLabel && label}
    </button>
  );
}

export function Id({ of, name }: { of: string; name: string }): ReactNode {
  return (
    <span className="id">
      <code>{of}</code>
      <CopyButton text={of} label={`Copy the ${name}`} />
    </span>
  );
}

const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?)/;

export function Json({ of }: { of: unknown }): ReactNode {
  const kindOf = (token: string): string =>
    token.endsWith(':') ? 'name' : token.startsWith('"[') ? 'hidden' : 'text';
  return (
    <pre className="json unwrapped" tabIndex={0}>
      {JSON.stringify(of ?? null, null, 2)
        .split(JSON_TOKEN)
        .map((token, at) =>
          at % 2 === 0 ? (
            token
          ) : (
            <span key={at} className={kindOf(token)}>
              {token}
            </span>
          ),
        )}
    </pre>
  );
}
