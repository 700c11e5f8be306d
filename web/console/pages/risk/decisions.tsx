import Pause from 'lucide-react/dist/esm/icons/pause';
import Play from 'lucide-react/dist/esm/icons/play';
import Shield from 'lucide-react/dist/esm/icons/shield';
import { type ReactNode, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { path } from '../../data/client.ts';
import { useApi, useParams } from '../../data/hooks.ts';
import type { Decision, Page } from '../../data/types.ts';
import { Segments } from '../../ui/controls.tsx';
import { percent, shortId, Time, useMoney, words } from '../../ui/format.tsx';
import { Card, Empty, Facts, Failure, Loaded, Status } from '../../ui/parts.tsx';
import { PAGE_SIZE, PagedTable } from '../../ui/table.tsx';
import { Graph } from './graph.tsx';
import { RiskHeading } from './heading.tsx';

const SPEEDS = ['1', '2', '5', '10'];
/** At normal speed, how long playback stays on a decision. Its graph takes the first half to unfold. */
const STAY_MS = 3000;
const BEATS = 8;

export function DecisionsPage(): ReactNode {
  const [{ cursor }] = useParams();
  const money = useMoney();
  const page = useApi<Page<Decision>>('/risk/decisions', {
    query: { cursor, limit: PAGE_SIZE },
    keepsLast: true,
  });
  return (
    <>
      <RiskHeading />
      <Loaded from={page}>{({ data }) => <Player decisions={data} />}</Loaded>
      <PagedTable<Decision>
        route="/risk/decisions"
        query={{}}
        href={({ id }) => `/risk?${new URLSearchParams({ decision: id, ...(cursor && { cursor }) })}`}
        empty={
          <Empty icon={Shield} title="No decisions yet">
            Every payment is screened, and its decision appears here.
          </Empty>
        }
        columns={[
          { title: 'Decision', cell: ({ decision }) => <Status of={decision} /> },
          { title: 'Fraud', is: 'number', cell: ({ fraud }) => fraud.toFixed(2) },
          {
            title: 'Amount',
            is: 'number wide',
            cell: ({ revenue }) => revenue !== undefined && money(revenue),
          },
          { title: 'About', is: 'wide', cell: ({ stage, event_type }) => words(event_type ?? stage) },
          { title: 'Rule', is: 'text wide', cell: ({ rule }) => rule },
          { title: 'Date', is: 'number', cell: ({ at }) => <Time at={at} /> },
        ]}
      />
    </>
  );
}

/** Shows the chosen decision, or plays this page's in the order in which they were made. */
function Player({ decisions }: { decisions: Decision[] }): ReactNode {
  const [{ decision: chosenId }] = useParams();
  const [speed, setSpeed] = useState('1');
  const [playback, setPlayback] = useState<{ reel: Decision[]; at: number; isPlaying: boolean }>();
  const chosen = useApi<Decision>(path`/risk/decisions/${chosenId ?? ''}`, {
    enabled: !!chosenId,
    everyMs: 60_000,
    keepsLast: true,
  });
  const stayMs = STAY_MS / Number(speed);

  useEffect(() => {
    setPlayback(undefined);
    scrollTo(0, 0);
  }, [chosenId]);
  useEffect(() => {
    if (!playback?.isPlaying) return;
    const hasMore = playback.at + 1 < playback.reel.length;
    const timer = setTimeout(
      () => setPlayback({ ...playback, at: playback.at + Number(hasMore), isPlaying: hasMore }),
      stayMs,
    );
    return () => clearTimeout(timer);
  }, [playback, stayMs]);

  function toggle(): void {
    const goesOn = playback && (playback.isPlaying || playback.at + 1 < playback.reel.length);
    setPlayback(
      goesOn
        ? { ...playback, isPlaying: !playback.isPlaying }
        : { reel: decisions.toReversed(), at: 0, isPlaying: true },
    );
  }

  const shown = playback?.reel[playback.at] ?? (chosenId ? chosen.data : decisions[0]);
  if (!shown) return <Failure error={chosen.error} />;
  const controls = (
    <>
      {playback && <span role="status">{`${playback.at + 1} of ${playback.reel.length}`}</span>}
      <Segments
        label="Speed"
        value={speed}
        options={SPEEDS.map((each) => [each, `${each}×`])}
        onChange={setSpeed}
      />
      <button onClick={toggle}>
        {playback?.isPlaying ? <Pause /> : <Play />} {playback?.isPlaying ? 'Pause' : 'Play back'}
      </button>
    </>
  );
  return (
    <div className="split">
      <Card title="Decision graph" aside={controls}>
        <Graph key={shown.id} graph={shown.graph} beatMs={playback ? stayMs / BEATS : 0} />
      </Card>
      <Grounds decision={shown} />
    </div>
  );
}

function Grounds({ decision }: { decision: Decision }): ReactNode {
  const {
    at,
    rule,
    policy,
    version,
    lane,
    rival,
    fraud,
    confidence,
    top_drivers,
    envelope,
    checkout_session_id: checkoutId,
  } = decision;
  return (
    <Card title="Grounds" aside={<Status of={decision.decision} />}>
      <Facts
        of={{
          Rule: rule,
          'Fraud score': fraud.toFixed(2),
          Drivers: top_drivers.map(({ text }) => text).join('\n'),
          Confidence: percent(confidence),
          Policy: `${words(policy)} v${version}, ${lane}`,
          Rival: rival && `v${rival.version} said ${words(rival.action).toLowerCase()}`,
          Anomalies: envelope.anomalies.join('\n'),
          Decided: <Time at={at} />,
          Checkout: checkoutId && <Link href={`/checkouts/${checkoutId}`}>{shortId(checkoutId)}</Link>,
        }}
      />
      {checkoutId && (
        <Link className="button" href={`/risk/incidents/${checkoutId}`}>
          Incident report
        </Link>
      )}
    </Card>
  );
}
