import type { Sql } from '../../db/database.ts';
import type { Amount } from '../../money/arithmetic.ts';
import { type Order, type OrderState, refunded } from '../../orders/order.ts';
import type { Facts, Profile } from '../facts.ts';

export interface Customer {
  orders: number;
  spent: Amount;
  orderedAt: number;
  /** What the buyer has told the shop itself about recovery messages. */
  consents?: boolean;
  /** Absent once it is stale. */
  profile?: Profile;
}

interface Row {
  orders: number;
  spent: number;
  ordered_at: number;
  consents: number | null;
  profile: string | null;
  profile_until: number;
}

export async function findCustomer(sql: Sql, buyer: string | undefined): Promise<Customer | undefined> {
  const [row] = buyer ? await sql<Row>`SELECT * FROM customers WHERE buyer = ${buyer}` : [];
  return (
    row && {
      orders: row.orders,
      spent: row.spent,
      orderedAt: row.ordered_at,
      consents: row.consents === null ? undefined : row.consents === 1,
      profile:
        row.profile && row.profile_until > Date.now() ? (JSON.parse(row.profile) as Profile) : undefined,
    }
  );
}

/** Someone with no order here may have bought elsewhere for years, so their value is unknown and not zero. */
export function customerFacts(customer: Customer | undefined): Facts {
  if (!customer?.orders) return { ...customer?.profile };
  const { profile, orders, spent } = customer;
  return { ...profile, orders, ltv: Math.max(spent, profile?.ltv ?? 0) };
}

/** Keeps a running total, so that reading a customer's value does not grow with their orders. */
export async function countOrder(sql: Sql, before: Order | undefined, after: Order): Promise<void> {
  const buyer = after.subjects?.buyer;
  const more = worthOf(after) - (before ? worthOf(before) : 0);
  if (!buyer || (before && more === 0)) return;
  await sql`
    INSERT INTO customers (buyer, orders, spent, ordered_at)
    VALUES (${buyer}, ${before ? 0 : 1}, ${more}, ${before ? 0 : after.createdAt})
    ON CONFLICT (buyer) DO UPDATE
    SET orders = customers.orders + excluded.orders, spent = customers.spent + excluded.spent,
        ordered_at = CASE WHEN excluded.orders = 1 THEN excluded.ordered_at ELSE customers.ordered_at END`;
}

export function worthOf(order: OrderState): Amount {
  const { status, payment, dispute } = order;
  if (status === 'held' || status === 'canceled') return 0;
  return Math.max(0, payment.amount - refunded(order) - (dispute?.status === 'lost' ? dispute.amount : 0));
}

export async function saveProfile(sql: Sql, buyer: string, profile: Profile, until: number): Promise<void> {
  await sql`INSERT INTO customers (buyer, profile, profile_until) VALUES (${buyer}, ${JSON.stringify(profile)}, ${until})
            ON CONFLICT (buyer) DO UPDATE SET profile = excluded.profile, profile_until = excluded.profile_until`;
}

export async function saveConsent(sql: Sql, buyer: string, consents: boolean): Promise<void> {
  await sql`INSERT INTO customers (buyer, consents) VALUES (${buyer}, ${Number(consents)})
            ON CONFLICT (buyer) DO UPDATE SET consents = excluded.consents`;
}
