import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../data/client.ts';
import { useApi } from '../../data/hooks.ts';
import type { Incident } from '../../data/types.ts';
import { shortId, words } from '../../ui/format.tsx';
import { Card, Facts, Heading, Loaded, Notice } from '../../ui/parts.tsx';
import { Steps } from '../../ui/timeline.tsx';

export function IncidentPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useApi<Incident>(path`/risk/incidents/${id}`, { everyMs: 15_000 })}>
      {({ checkout_session_id: checkoutId, narrative, timeline, root_cause, severity, severity_parts }) => (
        <>
          <Heading title="Incident report" back={['/risk', 'Risk']} about={shortId(checkoutId)}>
            <Link className="button" href={`/checkouts/${checkoutId}`}>
              View checkout
            </Link>
          </Heading>
          {root_cause && <Notice tone="bad">Root cause: {root_cause.text}</Notice>}
          <div className="split">
            <Card title="Timeline">
              <Steps of={timeline} />
            </Card>
            <div className="stack">
              <Card title="Severity">
                <p className="figure">
                  {severity} <small>of 100</small>
                </p>
                <Facts
                  of={Object.fromEntries(
                    Object.entries(severity_parts).map(([part, points]) => [words(part), String(points)]),
                  )}
                />
              </Card>
              <Card title="Summary">
                <p>{narrative}</p>
              </Card>
            </div>
          </div>
        </>
      )}
    </Loaded>
  );
}
