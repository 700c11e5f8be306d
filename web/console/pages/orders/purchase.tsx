import type { UseQueryResult } from '@tanstack/react-query';
import ExternalLink from 'lucide-react/dist/esm/icons/external-link';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { adminUrl, path } from '../../data/client.ts';
import { useAgentName, useApi, useCan } from '../../data/hooks.ts';
import type { Order, Purchase, Timeline } from '../../data/types.ts';
import { protocolName, Time, useMoney } from '../../ui/format.tsx';
import { Badge, Card, Facts, Id, Loaded, Status } from '../../ui/parts.tsx';
import { Table } from '../../ui/table.tsx';
import { Steps } from '../../ui/timeline.tsx';

// What an order's page and a checkout's have in common.

const TOTALS: [name: string, label: string, sign: number][] = [
  ['subtotal', 'Subtotal', 1],
  ['promotion', 'Promotion', -1],
  ['discount', 'Discount', -1],
  ['fulfillment', 'Shipping', 1],
  ['tax', 'Tax', 1],
  ['included_tax', 'Tax included', 1],
];

export function nameOf(person: Purchase['buyer']): string {
  return person?.full_name ?? [person?.first_name, person?.last_name].filter(Boolean).join(' ');
}

export function OrderStatus({ of: { status, payment, dispute } }: { of: Order }): ReactNode {
  return (
    <span className="badges">
      <Status of={status} />
      {payment.refunded > 0 && (
        <Badge>{payment.refunded < payment.amount ? 'Partly refunded' : 'Refunded'}</Badge>
      )}
      {payment.status === 'capture_failed' && <Status of={payment.status} />}
      {dispute && <Badge tone="bad">Dispute {dispute.status}</Badge>}
    </span>
  );
}

export function Totals({ of }: { of: Purchase['totals'] }): ReactNode {
  const money = useMoney();
  const lines = TOTALS.flatMap(([name, label, sign]) => (of[name] ? [[label, money(sign * of[name])]] : []));
  return (
    <div className="totals">
      <Facts of={{ ...(Object.fromEntries(lines) as object), Total: money(of.total ?? 0) }} />
    </div>
  );
}

export function ItemsCard({ of }: { of: Purchase }): ReactNode {
  const money = useMoney();
  return (
    <Card title="Items">
      <Table
        rows={of.lines}
        columns={[
          { title: 'Product', is: 'text', cell: ({ title }) => title },
          { title: 'Qty', is: 'number', cell: ({ quantity }) => quantity },
          { title: 'Price', is: 'number wide', cell: ({ unit_price }) => money(unit_price) },
          { title: 'Amount', is: 'number', cell: ({ subtotal }) => money(subtotal) },
        ]}
      />
      <Totals of={of.totals} />
    </Card>
  );
}

export function BuyerCard({ of: { buyer, recipient, address, fulfillment } }: { of: Purchase }): ReactNode {
  const place = [address?.city, address?.region, address?.postal_code].filter(Boolean).join(' ');
  const lines = [
    address?.name ?? nameOf(recipient),
    address?.company,
    address?.line_one,
    address?.line_two,
    place,
    address?.country,
  ];
  const facts = {
    Name: nameOf(buyer),
    Email: buyer?.email ?? recipient?.email,
    Phone: buyer?.phone ?? recipient?.phone,
    'Ships to': address && lines.filter(Boolean).join('\n'),
    Method: fulfillment?.title,
  };
  return (
    <Card title="Buyer">
      {Object.values(facts).some(Boolean) ? <Facts of={facts} /> : <p className="muted">No details.</p>}
    </Card>
  );
}

export function DetailsCard(props: {
  of: Purchase;
  checkoutId: string;
  more: Record<string, ReactNode>;
}): ReactNode {
  const { of, checkoutId, more } = props;
  const agentName = useAgentName();
  return (
    <Card title="Details">
      <Facts
        of={{
          Agent: agentName(of.agent_id),
          Protocol: protocolName(of.protocol),
          Created: <Time at={of.created_at} />,
          Checkout: <Id of={checkoutId} name="checkout's id" />,
          ...more,
        }}
      />
    </Card>
  );
}

export function useTimeline(checkoutId: string): UseQueryResult<Timeline> {
  return useApi(path`/checkouts/${checkoutId}/timeline`);
}

export function TimelineCard({ checkoutId }: { checkoutId: string }): ReactNode {
  const seesRisk = useCan('risk:read');
  return (
    <Card title="Timeline">
      <Loaded from={useTimeline(checkoutId)}>
        {({ steps, workflow_url }) => (
          <>
            <Steps of={steps} />
            <div className="row">
              <Link className="button" href={`/inspector?checkout=${checkoutId}`}>
                Inspect requests
              </Link>
              {seesRisk && (
                <Link className="button" href={`/risk/incidents/${checkoutId}`}>
                  Incident report
                </Link>
              )}
              <a className="button" href={adminUrl(path`/checkouts/${checkoutId}/history`)} download>
                Download history
              </a>
              {workflow_url && (
                <a className="button" href={workflow_url} target="_blank" rel="noreferrer">
                  Open in Temporal <ExternalLink />
                </a>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}
