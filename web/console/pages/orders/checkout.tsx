import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path } from '../../data/client.ts';
import { useApi } from '../../data/hooks.ts';
import type { Checkout } from '../../data/types.ts';
import { Time, useMoney } from '../../ui/format.tsx';
import { Heading, Loaded, Notice, Status } from '../../ui/parts.tsx';
import { BuyerCard, DetailsCard, ItemsCard, TimelineCard, useTimeline } from './purchase.tsx';

export function CheckoutPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useApi<Checkout>(path`/checkouts/${id}`)}>
      {(checkout) => <CheckoutView checkout={checkout} />}
    </Loaded>
  );
}

function CheckoutView({ checkout }: { checkout: Checkout }): ReactNode {
  const { id, status, total, order_id: orderId, setback, problems, expires_at } = checkout;
  const money = useMoney();
  const cause = useTimeline(id).data?.cause;
  const isOpen = !['completed', 'canceled', 'expired'].includes(status);
  return (
    <>
      <Heading title={money(total)} back={['/checkouts', 'Checkouts']} badge={<Status of={status} />}>
        {orderId && (
          <Link className="button primary" href={`/orders/${orderId}`}>
            View order
          </Link>
        )}
      </Heading>
      {!orderId && (cause ?? setback) && (
        <Notice tone="bad">
          <p className="strong">{setback ?? 'Something went wrong.'}</p>
          {cause && <p>Cause: {cause.text}</p>}
        </Notice>
      )}
      {isOpen && problems.length > 0 && <Notice tone="warn">{problems.join(' ')}</Notice>}
      <div className="split">
        <div className="stack">
          <TimelineCard checkoutId={id} />
          <ItemsCard of={checkout} />
        </div>
        <div className="stack">
          <DetailsCard of={checkout} checkoutId={id} more={{ Expires: isOpen && <Time at={expires_at} /> }} />
          <BuyerCard of={checkout} />
        </div>
      </div>
    </>
  );
}
