import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../data/client.ts';
import { useApi } from '../../data/hooks.ts';
import type { Order } from '../../data/types.ts';
import { Time, useMoney, words } from '../../ui/format.tsx';
import { Card, Facts, Heading, Id, Loaded, Notice, Status } from '../../ui/parts.tsx';
import { Table } from '../../ui/table.tsx';
import { OrderActions } from './actions.tsx';
import { BuyerCard, DetailsCard, ItemsCard, OrderStatus, TimelineCard } from './purchase.tsx';

export function OrderPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useApi<Order>(path`/orders/${id}`, { everyMs: 2000 })}>
      {(order) => <OrderView order={order} />}
    </Loaded>
  );
}

function OrderView({ order }: { order: Order }): ReactNode {
  const { id, status, total, checkout_session_id: checkoutId, payment, review, cancel_reason } = order;
  const money = useMoney();
  return (
    <>
      <Heading title={money(total)} back={['/orders', 'Orders']} badge={<OrderStatus of={order} />}>
        <OrderActions order={order} />
      </Heading>
      {status === 'held' && review && (
        <Notice tone="warn">
          This order is held for review, and is canceled unless it is approved by <Time at={review.until} />.{' '}
          <Link href={`/risk?decision=${review.decision_id}`}>See why</Link>
        </Notice>
      )}
      {cancel_reason && <Notice tone="plain">Canceled: {cancel_reason}</Notice>}
      <div className="split">
        <div className="stack">
          <ItemsCard of={order} />
          <Refunds order={order} />
          <Shipments order={order} />
          <TimelineCard checkoutId={checkoutId} />
        </div>
        <div className="stack">
          <Card title="Payment" aside={<Status of={payment.status} />}>
            <Facts
              of={{
                Amount: money(payment.amount),
                Refunded: payment.refunded > 0 && money(payment.refunded),
                Provider: words(payment.provider),
                Payment: <Id of={payment.id} name="payment's id" />,
              }}
            />
          </Card>
          <BuyerCard of={order} />
          <DetailsCard
            of={order}
            checkoutId={checkoutId}
            more={{ Order: <Id of={id} name="order's id" /> }}
          />
        </div>
      </div>
    </>
  );
}

function Refunds({ order: { refunds } }: { order: Order }): ReactNode {
  const money = useMoney();
  if (refunds.length === 0) return null;
  return (
    <Card title="Refunds">
      <Table
        rows={refunds}
        columns={[
          { title: 'Amount', cell: ({ amount }) => money(amount) },
          { title: 'Status', cell: ({ status }) => <Status of={status} /> },
          { title: 'Reason', is: 'text', cell: ({ reason }) => reason ?? '–' },
          { title: 'Date', is: 'number wide', cell: ({ created_at }) => <Time at={created_at} /> },
        ]}
      />
    </Card>
  );
}

function Shipments({ order: { shipments } }: { order: Order }): ReactNode {
  if (shipments.length === 0) return null;
  return (
    <Card title="Shipments">
      <Table
        rows={shipments}
        columns={[
          {
            title: 'Status',
            cell: ({ delivered_at }) => <Status of={delivered_at ? 'delivered' : 'shipped'} />,
          },
          {
            title: 'Tracking',
            is: 'text',
            cell: (each) => [each.carrier, each.tracking_number].join(' ').trim() || '–',
          },
          { title: 'Shipped', is: 'number', cell: ({ shipped_at }) => <Time at={shipped_at} /> },
        ]}
      />
    </Card>
  );
}
