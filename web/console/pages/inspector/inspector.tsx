import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi, useCan, useParams, useSession } from '../../data/hooks.ts';
import type { CheckoutListing, Page } from '../../data/types.ts';
import { type Options, Segments, Select } from '../../ui/controls.tsx';
import { shortId, useMoney } from '../../ui/format.tsx';
import { Heading, statusLabel } from '../../ui/parts.tsx';
import { Buyer } from './buyer.tsx';
import { Traces } from './traces.tsx';
import { Traffic } from './traffic.tsx';
import { Widget } from './widget.tsx';
import { useWire, WireSwitch } from './wire.tsx';

export function InspectorPage(): ReactNode {
  const [{ checkout: checkoutId, as: front }, change] = useParams();
  const isAdmin = useCan('admin');
  const simulates = useSession().shop.is_dev && isAdmin;
  const choice = useWire(simulates);
  const follow = (id?: string): void => change({ checkout: id });
  return (
    <>
      <Heading title="Inspector">
        <CheckoutPicker id={checkoutId} onChange={follow} />
        {checkoutId && (
          <Link className="button" href={`/checkouts/${encodeURIComponent(checkoutId)}`}>
            Timeline
          </Link>
        )}
      </Heading>
      <div className={simulates ? 'panels three' : 'panels'}>
        {simulates && (
          <Panel
            title="Buyer"
            tools={
              <Segments
                label="Buyer"
                value={front}
                options={[
                  ['', 'Agent'],
                  ['widget', 'Shop widget'],
                ]}
                onChange={(as) => change({ as, checkout: undefined })}
              />
            }
          >
            {front === 'widget' ? (
              <Widget onCheckout={follow} />
            ) : (
              choice && <Buyer wire={choice.wire} onCheckout={follow} />
            )}
          </Panel>
        )}
        <Panel title="Requests" tools={choice && front !== 'widget' && <WireSwitch {...choice} />}>
          <Traffic checkoutId={checkoutId} />
        </Panel>
        <Panel title="Agent traces">
          <Traces checkoutId={checkoutId} />
        </Panel>
      </div>
    </>
  );
}

function Panel({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

function CheckoutPicker({ id, onChange }: { id?: string; onChange: (id: string) => void }): ReactNode {
  const money = useMoney();
  const latest = useApi<Page<CheckoutListing>>('/checkouts', { query: { limit: 20 } }).data?.data ?? [];
  const options: Options = latest.map((each) => [
    each.id,
    `${shortId(each.id)} · ${money(each.total)} · ${statusLabel(each.status)}`,
  ]);
  if (id && !latest.some((each) => each.id === id)) options.unshift([id, shortId(id)]);
  return (
    <Select
      label="Checkout to follow"
      value={id}
      options={[['', 'All checkouts'], ...options]}
      onChange={onChange}
    />
  );
}
