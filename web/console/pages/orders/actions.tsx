import type { ReactNode } from 'react';
import type { Order } from '../../data/types.ts';
import { Action } from '../../ui/action.tsx';
import { Field } from '../../ui/controls.tsx';
import { useMoney } from '../../ui/format.tsx';

const reason = <Field label="Reason" name="reason" maxLength={256} hint="Optional" />;

/** What can be done to an order as it stands. */
export function OrderActions({ order: { id, status, total, payment } }: { order: Order }): ReactNode {
  const money = useMoney();
  const to = (verb: string): { scope: 'orders:write'; route: string } => ({
    scope: 'orders:write',
    route: `/orders/${id}/${verb}`,
  });

  if (status === 'held') {
    return (
      <>
        <Action
          label="Reject"
          question="Reject this order?"
          confirm="Reject order"
          look="danger"
          {...to('reject')}
        >
          <p>
            The authorization of {money(total)} is voided and the stock goes back on sale. This cannot be
            undone.
          </p>
          {reason}
        </Action>
        <Action
          label="Approve"
          question="Approve this order?"
          confirm="Approve order"
          look="primary"
          {...to('approve')}
        >
          <p>The order is confirmed, and the buyer pays {money(total)}.</p>
        </Action>
      </>
    );
  }
  return (
    <>
      {status === 'confirmed' && (
        <Action label="Cancel order" question="Cancel this order?" look="danger" {...to('cancel')}>
          <p>The buyer gets the payment back and the stock goes back on sale. This cannot be undone.</p>
          {reason}
        </Action>
      )}
      {payment.refundable > 0 && (
        <Action
          label="Refund"
          question="Refund this payment?"
          look="danger"
          body={({ amount = '', reason }) => ({ amount: money.fromInput(amount), reason })}
          {...to('refund')}
        >
          <Field
            label="Amount"
            name="amount"
            inputMode="decimal"
            pattern={money.pattern}
            defaultValue={money.toInput(payment.refundable)}
            hint={`Up to ${money(payment.refundable)}. A refund cannot be undone.`}
            required
          />
          {reason}
        </Action>
      )}
      {(status === 'confirmed' || status === 'partially_shipped') && (
        <Action label="Ship" question="Ship all that is left?" look="primary" {...to('ship')}>
          <Field label="Carrier" name="carrier" maxLength={256} />
          <Field label="Tracking number" name="tracking_number" maxLength={256} />
          <Field label="Tracking URL" name="tracking_url" type="url" />
        </Action>
      )}
      {status === 'shipped' && (
        <Action
          label="Mark delivered"
          question="Mark this order as delivered?"
          look="primary"
          {...to('deliver')}
        >
          <p>The buyer's agent is told.</p>
        </Action>
      )}
    </>
  );
}
