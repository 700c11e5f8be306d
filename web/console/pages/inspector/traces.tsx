import Waypoints from 'lucide-react/dist/esm/icons/waypoints';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../../data/hooks.ts';
import type { Decision, Page, Run } from '../../data/types.ts';
import { dollars, words } from '../../ui/format.tsx';
import { Empty, Json, Loaded, Needs, Status } from '../../ui/parts.tsx';
import { LIVE_MS } from './traffic.tsx';

export function Traces({ checkoutId }: { checkoutId?: string }): ReactNode {
  const runs = useApi<Page<Run>>('/runs', {
    query: { subject: checkoutId, limit: 20 },
    scope: 'admin',
    everyMs: LIVE_MS,
  });
  const decisions = useApi<Page<Decision>>('/risk/decisions', {
    query: { checkout_session_id: checkoutId },
    scope: 'risk:read',
    enabled: !!checkoutId,
    everyMs: LIVE_MS,
  }).data?.data;
  return (
    <div className="panel-body" tabIndex={0}>
      <Needs scope="admin">
        <Loaded from={runs}>
          {({ data }) =>
            data.length === 0 && !decisions?.length ? (
              <Empty icon={Waypoints} title="No traces yet">
                What the promotion, recommendation and risk agents decide appears here.
              </Empty>
            ) : (
              (checkoutId ? data.toReversed() : data).map((run) => (
                <RunTrace key={run.id} run={run} showsResult={!!checkoutId} />
              ))
            )
          }
        </Loaded>
      </Needs>
      {decisions?.map((decision) => (
        <RiskTrace key={decision.id} decision={decision} />
      ))}
    </div>
  );
}

function RunTrace({ run, showsResult }: { run: Run; showsResult: boolean }): ReactNode {
  const { agent, status, path, reason, steps, result, usage, latency_ms } = run;
  const tokens = usage.input_tokens + usage.output_tokens;
  return (
    <article className="trace">
      <div className="row">
        <h3>{words(agent)}</h3>
        <Status of={path ?? status} />
        <small>
          {tokens > 0 && `${tokens} tokens · ${dollars(usage.cost_usd)} · `}
          {Math.round(latency_ms)} ms
        </small>
      </div>
      {reason && <p className="muted">{reason}</p>}
      <ol className="timeline">
        {steps.map(({ phase, note, tool, input, output, error, demo_mode }, at) => (
          <li key={at} className={error ? 'trouble' : undefined}>
            <div>
              <span className="phase">{words(phase)}</span> {note} {error}
              {tool && <Disclosed label={tool} value={{ input, output }} />}
              {demo_mode && <Disclosed label={demo_mode.label} value={demo_mode.raw_output} />}
            </div>
          </li>
        ))}
        {result !== undefined && (
          <li className="end">
            <Disclosed label="Result" value={result} isOpen={showsResult} />
          </li>
        )}
      </ol>
    </article>
  );
}

function Disclosed({ label, value, isOpen }: { label: string; value: unknown; isOpen?: boolean }): ReactNode {
  return (
    <details open={isOpen}>
      <summary>{label}</summary>
      <Json of={value} />
    </details>
  );
}

function RiskTrace({ decision: { id, decision, stage, rule, agents } }: { decision: Decision }): ReactNode {
  return (
    <article className="trace">
      <div className="row">
        <h3>Risk: {stage}</h3>
        <Status of={decision} />
        <small>
          <Link href={`/risk?decision=${id}`}>Graph</Link>
        </small>
      </div>
      <ol className="timeline">
        {agents.map(({ agent, score, reasons }) => (
          <li key={agent}>
            <div>
              <span className="phase">{words(agent)}</span> {score.toFixed(2)}{' '}
              {reasons.length > 0 && `· ${reasons.join('; ')}`}
            </div>
          </li>
        ))}
        <li className="end">
          <div>
            <span className="phase">Rule</span> {rule}
          </div>
        </li>
      </ol>
    </article>
  );
}
