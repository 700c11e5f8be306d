import type { ReactNode } from 'react';
import type { z } from 'zod';
import type { backtestShape, policyShape } from '../../../../api/admin/risk-policies.ts';
import { useApi } from '../../data/hooks.ts';
import type { Page } from '../../data/types.ts';
import { Action } from '../../ui/action.tsx';
import { count, percent, words } from '../../ui/format.tsx';
import { Badge, Card, Facts, Loaded, Notice, statusLabel } from '../../ui/parts.tsx';
import { RiskHeading } from './heading.tsx';

type Policy = z.output<typeof policyShape>;
type Backtest = z.output<typeof backtestShape>;

export function PoliciesPage(): ReactNode {
  return (
    <>
      <RiskHeading />
      <Loaded from={useApi<Page<Policy>>('/risk/policies')}>
        {({ data }) => (
          <div className="split even">
            {data.map((policy) => (
              <PolicyCard key={policy.id} policy={policy} />
            ))}
          </div>
        )}
      </Loaded>
    </>
  );
}

function PolicyCard({ policy }: { policy: Policy }): ReactNode {
  const { id, production, candidate, last_candidate: last, split, versions } = policy;
  const base = `/risk/policies/${id}`;
  const newVersion = (
    <Action
      label="New version"
      question={`A new version of the ${id} policy`}
      confirm="Save"
      scope="risk:write"
      route={`${base}/versions`}
    >
      <p>It decides nothing until you roll it out.</p>
      <textarea
        name="source"
        aria-label="Policy in YAML"
        rows={14}
        spellCheck={false}
        defaultValue={versions[production - 1]?.source}
        required
      />
    </Action>
  );
  return (
    <Card title={`${words(id)} policy`} aside={newVersion}>
      {candidate && <Rollout policy={policy} candidate={candidate} />}
      {!candidate && last && (
        <Notice tone="plain">
          Version {last.version} was {words(last.outcome).toLowerCase()}: {last.reason}
        </Notice>
      )}
      {versions.toReversed().map(({ version, source }) => (
        <details key={version} open={version === production}>
          <summary>
            Version {version} {version === production && <Badge tone="good">In production</Badge>}
            {version === candidate?.version && <Badge tone="info">Candidate</Badge>}
          </summary>
          <div className="stack">
            <pre className="json">{source}</pre>
            {version !== production && version !== candidate?.version && (
              <div className="row end">
                <Action<Backtest>
                  label="Backtest"
                  question={`Backtest version ${version}`}
                  scope="risk:read"
                  route={`${base}/backtest`}
                  body={() => ({ source })}
                  result={backtestOf}
                >
                  <p>See which decisions of the last 30 days it would have changed. Nothing is stored.</p>
                </Action>
                <Action
                  label="Roll out"
                  question={`Try version ${version}?`}
                  look="primary"
                  scope="risk:write"
                  method="PUT"
                  route={`${base}/candidate`}
                  body={() => ({ version })}
                >
                  <p>
                    It decides for {split.canary}% of buyers, and is shadowed on another {split.shadow}%.
                  </p>
                </Action>
              </div>
            )}
          </div>
        </details>
      ))}
    </Card>
  );
}

function Rollout({
  policy,
  candidate,
}: {
  policy: Policy;
  candidate: NonNullable<Policy['candidate']>;
}): ReactNode {
  const { id, production, split, rollback } = policy;
  const { version, samples, fraud, errors } = candidate;
  return (
    <>
      <div className="lanes" aria-hidden>
        {Object.entries(split).map(([lane, share]) => (
          <span key={lane} className={lane} style={{ flexGrow: share }} />
        ))}
      </div>
      <Facts
        of={{
          Split: `${split.production}% on v${production}, ${split.canary}% on v${version}, ${split.shadow}% shadowed`,
          Canary: `${count(samples)} decided, ${count(fraud)} fraud, ${count(errors)} errors`,
          'Rolls back': `Above ${percent(rollback.fraud_rate)} fraud or ${percent(rollback.error_rate)} errors, from ${rollback.samples} decisions`,
        }}
      />
      <div className="row end">
        <Action
          label="Roll back"
          question={`Drop version ${version}?`}
          look="danger"
          scope="risk:write"
          route={`/risk/policies/${id}/roll_back`}
        >
          <p>Version {production} decides for every buyer again.</p>
        </Action>
        <Action
          label="Promote"
          question={`Promote version ${version}?`}
          look="primary"
          scope="risk:write"
          route={`/risk/policies/${id}/promote`}
        >
          <p>It decides for every buyer from now on.</p>
        </Action>
      </div>
    </>
  );
}

function backtestOf({ examined, changed, transitions }: Backtest): ReactNode {
  const lines = transitions.map(
    ({ from, to, decisions }) => [`${statusLabel(from)} → ${statusLabel(to)}`, count(decisions)] as const,
  );
  return <Facts of={{ Examined: count(examined), Changed: count(changed), ...Object.fromEntries(lines) }} />;
}
