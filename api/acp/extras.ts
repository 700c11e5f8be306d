import type { CheckoutRequest } from '../../src/checkout/checkout.ts';

/** What ACP keeps on a checkout beside what is priced. */
export interface Extras {
  /** The interventions that the agent said it can handle. */
  interventions?: string[];
  orderNotes?: string;
  // These are the merchant's alone. No answer to an agent may hold them.
  intentTrace?: object;
  firstTouch?: object;
  lastTouch?: object;
}

export function extrasOf({ extras }: CheckoutRequest): Extras {
  return extras ?? {};
}

/** What an agent told the merchant, as the admin API shows it. */
export function merchantNotesOf(request: CheckoutRequest): object {
  const { orderNotes, intentTrace, firstTouch, lastTouch } = extrasOf(request);
  return {
    order_notes: orderNotes,
    intent_trace: intentTrace,
    affiliate_attribution: (firstTouch ?? lastTouch) && { first: firstTouch, last: lastTouch },
  };
}
