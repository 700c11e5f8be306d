import { composed, filtersOn } from '../db/composed.ts';
import type { Sql } from '../db/database.ts';
import type { Page } from '../db/documents.ts';
import { NO_SALES, tally } from '../reports/sales-store.ts';
import { buyerKey } from '../risk/facts.ts';
import { type Checkout, emailOf, isFinished } from './checkout.ts';
import { searchStatusOf } from './summary.ts';

/** What a list shows of a checkout, open or closed. Nothing is decided by it. */
export interface CheckoutListing {
  id: string;
  created_at: number;
  updated_at: number;
  status: string;
  agent_id: string;
  protocol: string;
  version: string;
  total: number;
  decline: string | null;
  order_id: string | null;
}

export interface ListFilter extends Page {
  status?: string;
  agentId?: string;
  protocol?: string;
}

/** An ending replaces anything, and is never replaced. Otherwise the later state wins. The first sight counts it. */
export async function saveListing(sql: Sql, secret: string, checkout: Checkout): Promise<void> {
  const { id, createdAt, updatedAt, origin, quote, setback, order } = checkout;
  const email = emailOf(checkout.request);
  const [row] = await sql<{ revision: number }>`
    INSERT INTO checkout_listings AS l
      (id, created_at, updated_at, status, is_closed, agent_id, protocol, version, total, decline, order_id, buyer)
    VALUES (${id}, ${createdAt}, ${updatedAt}, ${searchStatusOf(checkout)}, ${Number(isFinished(checkout.status))},
            ${origin.caller}, ${origin.protocol}, ${origin.version}, ${quote.totals.total},
            ${setback?.kind === 'declined' ? setback.code : null}, ${order?.id}, ${email && buyerKey(secret, email)})
    ON CONFLICT (id) DO UPDATE
    SET updated_at = excluded.updated_at, status = excluded.status, is_closed = excluded.is_closed,
        total = excluded.total, decline = excluded.decline, order_id = excluded.order_id, buyer = excluded.buyer,
        revision = l.revision + 1
    WHERE l.is_closed = 0 AND (excluded.is_closed = 1 OR excluded.updated_at >= l.updated_at)
    RETURNING revision`;
  if (row?.revision === 1) await tally(sql, createdAt, origin, { ...NO_SALES, checkouts: 1 });
}

/** Newest first. */
export async function listCheckouts(sql: Sql, filter: ListFilter): Promise<CheckoutListing[]> {
  const { status, agentId, protocol, after, limit } = filter;
  const [last] = await sql<CheckoutListing>`SELECT created_at FROM checkout_listings WHERE id = ${after}`;
  if (after && !last) return [];
  const [filters, values] = filtersOn({ status, agent_id: agentId, protocol });
  return composed<CheckoutListing>(
    sql,
    `SELECT * FROM checkout_listings WHERE (created_at, id) < (?, ?) ${filters}
     ORDER BY created_at DESC, id DESC LIMIT ?`,
    ...[last?.created_at ?? Number.MAX_SAFE_INTEGER, after, ...values, limit],
  );
}

/** By a buyer's whole email address, or by the id of a checkout, its order or its payment. Newest first. */
export async function searchCheckouts(
  sql: Sql,
  secret: string,
  text: string,
  { status, agentId, protocol, after, limit }: ListFilter,
): Promise<CheckoutListing[]> {
  const [order] = await sql<{ id: string }>`
    SELECT checkout_id AS id FROM orders WHERE id = ${text} OR payment_id = ${text}`;
  const matches = await sql<CheckoutListing>`
    SELECT * FROM checkout_listings WHERE id = ${order?.id ?? text}
    UNION ALL SELECT * FROM checkout_listings WHERE buyer = ${buyerKey(secret, text)}
    ORDER BY created_at DESC, id DESC`;
  return matches
    .slice(matches.findIndex(({ id }) => id === after) + 1)
    .filter((each) => each.status === (status ?? each.status))
    .filter(
      (each) => each.agent_id === (agentId ?? each.agent_id) && each.protocol === (protocol ?? each.protocol),
    )
    .slice(0, limit);
}
