import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';
import type { PaymentTask } from './task.ts';

export async function saveTask(sql: Sql, task: PaymentTask): Promise<void> {
  await sql`INSERT INTO payment_tasks (id, checkout_id, status, document)
            VALUES (${task.id}, ${task.checkoutId}, ${task.status}, ${JSON.stringify(task)})
            ON CONFLICT (id) DO UPDATE SET status = excluded.status, document = excluded.document`;
}

export async function findTask(sql: Sql, id: string): Promise<PaymentTask | undefined> {
  return documentsOf<PaymentTask>(await sql`SELECT document FROM payment_tasks WHERE id = ${id}`)[0];
}

export async function findTasks(sql: Sql, checkoutId: string): Promise<PaymentTask[]> {
  const rows = await sql`SELECT document FROM payment_tasks WHERE checkout_id = ${checkoutId}`;
  return documentsOf<PaymentTask>(rows).sort((a, b) => a.position - b.position);
}

export async function listTasksNeedingAttention(sql: Sql, { after, limit }: Page): Promise<PaymentTask[]> {
  return documentsOf(
    await sql`SELECT document FROM payment_tasks WHERE status IN ('stuck', 'failed') AND id > ${after}
              ORDER BY id LIMIT ${limit}`,
  );
}
