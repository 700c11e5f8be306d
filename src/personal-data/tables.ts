import { type Turn, withoutBuyersWords } from '../assistants/conversation.ts';
import type { Checkout } from '../checkout/checkout.ts';
import type { SqlValue } from '../db/database.ts';
import type { Notice } from '../notices/notice.ts';
import type { CommerceEvent } from '../risk/event.ts';
import { anonymousCheckout, anonymousOrder } from './anonymize.ts';
import { ERASED, type Subject } from './subject.ts';

export type Row = Record<string, SqlValue>;

type Keep = (row: Row, subject: Subject, isLinked: boolean) => Row;

/** How one table holds buyers' data. A row is found by a link, or by a mention in its `document`. */
export interface PersonalTable {
  name: string;
  /** The primary key. */
  key: [string, ...string[]];
  /** Columns that hold the id of a buyer's checkout, their customer id, or the digest of their address. */
  links?: Partial<Record<'checkout' | 'customer' | 'digest', string[]>>;
  hasDocument: boolean;
  /** The columns to change in a row that stays. Mentions are struck from it as well. Without this, the row is deleted. */
  keep?: Keep;
}

const byCheckout = { checkout: ['checkout_id'] };
const byCustomer = { customer: ['customer_id'] };

/** The buyer's own rows are rewritten. In anyone else's, only the mention goes. */
function rewriting<Document>(rewrite: (document: Document) => unknown): Keep {
  return (row, _subject, isLinked): Row =>
    isLinked ? { document: JSON.stringify(rewrite(JSON.parse(String(row.document)) as Document)) } : {};
}

const onlyStruck = (): Row => ({});

function documents(name: string, key: string, more: Partial<PersonalTable> = {}): PersonalTable {
  return { name, key: [key], hasDocument: true, ...more };
}

/** The other tables are linked through this one, so it is searched first and erased last. */
export const CHECKOUTS = documents('closed_checkouts', 'id', {
  links: byCustomer,
  keep(row, subject) {
    const checkout = anonymousCheckout(JSON.parse(String(row.document)) as Checkout, subject);
    return { document: JSON.stringify(checkout), customer_id: checkout.origin.customerId ?? null };
  },
});

export const PERSONAL_TABLES: PersonalTable[] = [
  documents('orders', 'id', { links: byCheckout, keep: rewriting(anonymousOrder) }),
  documents('order_feed', 'position', { links: byCheckout, keep: rewriting(anonymousOrder) }),
  documents('notices', 'id', {
    links: byCheckout,
    keep: rewriting((notice: Notice) => ({ ...notice, state: anonymousOrder(notice.state) })),
  }),
  documents('payment_tasks', 'id', {
    links: byCheckout,
    keep: rewriting(({ note, ...task }: { note?: string }) => task),
  }),
  documents('risk_decisions', 'position', {
    links: byCheckout,
    keep: rewriting((decision: object) => ({ ...decision, subjects: {} })),
  }),
  documents('risk_events', 'position', {
    links: byCheckout,
    keep: rewriting((event: CommerceEvent) => ({
      ...event,
      subjects: {},
      ...(event.status === 'pending' && { status: 'handled', outcome: 'No message: the buyer was erased' }),
    })),
  }),
  documents('audit_log', 'position', {
    links: { customer: ['target'] },
    keep: (row, subject, isLinked) => ({
      ...rewriting((entry: object) => ({ ...entry, target: ERASED }))(row, subject, isLinked),
      target: isLinked ? '' : (row.target ?? ''),
    }),
  }),
  documents('agent_traces', 'id', { keep: onlyStruck }),
  documents('tool_calls', 'id', { keep: onlyStruck }),

  documents('turns', 'id', {
    links: byCustomer,
    keep: (row, _subject, isLinked) => ({
      ...(isLinked && { customer_id: null }),
      draft: '',
      document: JSON.stringify(withoutBuyersWords(JSON.parse(String(row.document)) as Turn)),
    }),
  }),
  documents('staged_changes', 'id', { keep: onlyStruck }),
  {
    name: 'checkout_listings',
    key: ['id'],
    links: { digest: ['buyer'] },
    hasDocument: false,
    keep: () => ({ buyer: null }),
  },

  documents('conversations', 'id', { links: byCustomer }),
  documents('agent_memories', 'run_id'),
  // Redacted already, but only by the names and patterns that are known.
  documents('exchanges', 'id', { links: byCheckout }),
  documents('carts', 'id'),
  documents('cart_writes', 'request_key'),
  documents('shopping_sessions', 'id'),
  documents('recoveries', 'id', { links: { digest: ['buyer'] } }),
  { name: 'customers', key: ['buyer'], links: { digest: ['buyer'] }, hasDocument: false },
  {
    name: 'risk_marks',
    key: ['subject', 'kind', 'mark'],
    links: { digest: ['subject', 'mark'] },
    hasDocument: false,
  },
  { name: 'loyalty_entries', key: ['order_id', 'revision'], links: byCustomer, hasDocument: false },
  { name: 'past_orders', key: ['id'], links: byCustomer, hasDocument: false },
];

/** Every other table, by why it needs no erasing. A test fails for a table that is in neither list. */
export const IMPERSONAL_TABLES = {
  'about the shop and its goods': [
    'campaigns',
    'competitor_prices',
    'daily_offers',
    'embeddings',
    'feed_entries',
    'feed_pushes',
    'hand_over_tallies',
    'inventory_updates',
    'migrations',
    'pauses',
    'products',
    'risk_controls',
    'risk_policies',
    'sales_tallies',
    'settings',
    'staged_products',
  ],
  'about agents and staff': ['agents', 'agent_tallies', 'api_keys', 'console_sessions', 'operators'],
  'ids, digests of requests and counts, which lead only to a checkout': [
    'conversation_checkouts',
    'declines',
    'discount_uses',
    'hand_overs',
    'impressions',
    'order_changes',
    'provider_events',
    'reservations',
    'unknown_payments',
    'used_signatures',
  ],
  'forgets its buyer when it is done': ['erasures'],
};
