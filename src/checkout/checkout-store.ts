import type { Sql } from '../db/database.ts';
import { documentsOf } from '../db/documents.ts';
import type { Checkout } from './checkout.ts';

/** A row here is final: it outranks whatever the checkout's workflow remembers. */
export async function findClosedCheckout(sql: Sql, id: string): Promise<Checkout | undefined> {
  return documentsOf<Checkout>(await sql`SELECT document FROM closed_checkouts WHERE id = ${id}`)[0];
}

export async function insertClosedCheckout(sql: Sql, checkout: Checkout): Promise<void> {
  await sql`INSERT INTO closed_checkouts (id, status, closed_at, customer_id, document)
            VALUES (${checkout.id}, ${checkout.status}, ${checkout.updatedAt}, ${checkout.origin.customerId},
                    ${JSON.stringify(checkout)})`;
}
