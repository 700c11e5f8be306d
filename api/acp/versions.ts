import type { CheckoutStatus } from '../../src/checkout/checkout.ts';
import type { FulfillmentOption } from '../../src/pricing/quote.ts';

/** Everything in which ACP's versions differ. The translation reads these, and never compares dates. */
export interface Version {
  name: string;
  itemsField: 'items' | 'line_items';
  quantity: 'decimal' | 'whole' | 'whole_or_absent';
  buyerName: 'first_and_last' | 'optional' | 'single';
  addressField: 'fulfillment_address' | 'fulfillment_details';
  addressAdditions: readonly ('company' | 'phone_number')[];
  /** How the chosen option is written: a bare id, or a list with the id nested under its type, or beside it. */
  selection: 'id' | 'nested' | 'flat';
  fulfillmentTypes: readonly FulfillmentOption['type'][];
  optionAmounts: 'fields' | 'totals';
  lineAmounts: 'fields' | 'totals';
  describesLines: boolean;
  /** How the shop says what it takes. With `handlers` come capabilities, a currency, times and `continue_url`. */
  paymentOffer: 'methods' | 'networks' | 'merchant' | 'handlers';
  /** Absent when an agent cannot run 3DS itself. */
  threeDs?: { passed: readonly string[]; failed: readonly string[]; describesBrowser: boolean };
  statuses: Record<CheckoutStatus, string>;
  returnsLink: 'seller_shop_policies' | 'return_policy';
  notServedCode: 'invalid' | 'region_restricted';
  hasDiscounts: boolean;
  hasMetadata: boolean;
  hasResolutions: boolean;
  hasOrderNotes: boolean;
  hasCarts: boolean;
  idempotency: { isKeyRequired: boolean; conflictStatus: 409 | 422 };
  /** The HTTP status of a `complete` that ends in an order. */
  orderStatus: 200 | 201;
  webhook: {
    events: { created: string; updated: string };
    data: 'summary' | 'order';
    signs: 'body' | 'time_and_body';
    headerPrefix: 'Merchant' | 'shop_name';
  };
}

const TEN_OUTCOMES = {
  passed: ['authenticated', 'attempt_acknowledged', 'informational'],
  failed: [
    'abandoned',
    'canceled',
    'denied',
    'internal_error',
    'not_supported',
    'processing_error',
    'rejected',
  ],
};

const v20250929: Version = {
  name: '2025-09-29',
  itemsField: 'items',
  quantity: 'decimal',
  buyerName: 'first_and_last',
  addressField: 'fulfillment_address',
  addressAdditions: [],
  selection: 'id',
  fulfillmentTypes: ['shipping', 'digital'],
  optionAmounts: 'fields',
  lineAmounts: 'fields',
  describesLines: false,
  paymentOffer: 'methods',
  statuses: {
    incomplete: 'not_ready_for_payment',
    ready: 'ready_for_payment',
    paying: 'in_progress',
    challenged: 'not_ready_for_payment',
    completed: 'completed',
    canceled: 'canceled',
    expired: 'canceled',
  },
  returnsLink: 'seller_shop_policies',
  notServedCode: 'invalid',
  hasDiscounts: false,
  hasMetadata: false,
  hasResolutions: false,
  hasOrderNotes: false,
  hasCarts: false,
  idempotency: { isKeyRequired: false, conflictStatus: 409 },
  orderStatus: 200,
  webhook: {
    events: { created: 'order_create', updated: 'order_update' },
    data: 'summary',
    signs: 'body',
    headerPrefix: 'Merchant',
  },
};

const v20251212: Version = {
  ...v20250929,
  name: '2025-12-12',
  quantity: 'whole',
  addressField: 'fulfillment_details',
  selection: 'nested',
  describesLines: true,
  paymentOffer: 'networks',
  threeDs: { ...TEN_OUTCOMES, describesBrowser: true },
  statuses: { ...v20250929.statuses, challenged: 'authentication_required' },
  returnsLink: 'return_policy',
};

const v20260116: Version = {
  ...v20251212,
  name: '2026-01-16',
  optionAmounts: 'totals',
  paymentOffer: 'merchant',
  threeDs: {
    passed: ['authenticated', 'attempt'],
    failed: ['failed', 'rejected', 'unavailable'],
    describesBrowser: true,
  },
};

const v20260130: Version = {
  ...v20260116,
  name: '2026-01-30',
  itemsField: 'line_items',
  // The schema has no quantity on a requested item, though the release's own examples send one.
  quantity: 'whole_or_absent',
  buyerName: 'optional',
  selection: 'flat',
  fulfillmentTypes: ['shipping', 'digital', 'pickup', 'local_delivery'],
  lineAmounts: 'totals',
  paymentOffer: 'handlers',
  threeDs: { ...TEN_OUTCOMES, describesBrowser: true },
  statuses: { ...v20260116.statuses, paying: 'complete_in_progress', expired: 'expired' },
  notServedCode: 'region_restricted',
  hasDiscounts: true,
  hasMetadata: true,
};

const v20260417: Version = {
  ...v20260130,
  name: '2026-04-17',
  addressAdditions: ['company'],
  threeDs: { ...TEN_OUTCOMES, describesBrowser: false },
  hasResolutions: true,
  hasOrderNotes: true,
  hasCarts: true,
  idempotency: { isKeyRequired: true, conflictStatus: 422 },
  webhook: { ...v20260130.webhook, data: 'order', signs: 'time_and_body' },
};

export const LATEST = v20260417;

/** Oldest first. */
export const VERSIONS: readonly Version[] = [v20250929, v20251212, v20260116, v20260130, v20260417];

/** Where OpenAI's own pages depart from every release. */
function asOpenAiWrites(version: Version): Version {
  return {
    ...version,
    buyerName: 'single',
    addressAdditions: [...version.addressAdditions, 'phone_number'],
    orderStatus: 201,
    webhook: {
      ...version.webhook,
      events: { created: 'order_created', updated: 'order_updated' },
      headerPrefix: 'shop_name',
    },
  };
}

const RELEASED = new Map(VERSIONS.map((version) => [version.name, version]));
const OPENAI = new Map(VERSIONS.map((version) => [version.name, asOpenAiWrites(version)]))
  // The date in OpenAI's samples, which was never a release.
  .set('2025-09-12', asOpenAiWrites(v20250929));

export function findVersion(name: string, profile?: 'openai'): Version | undefined {
  return (profile === 'openai' ? OPENAI : RELEASED).get(name);
}
