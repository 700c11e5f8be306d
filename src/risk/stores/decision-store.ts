import { composed, filtersOn } from '../../db/composed.ts';
import type { Sql } from '../../db/database.ts';
import { documentsOf, type Page } from '../../db/documents.ts';
import type { Decision } from '../decision.ts';
import type { Action } from '../policy.ts';

/** A step that is repeated decides again, in the place of its first decision. */
export async function saveDecision(sql: Sql, decision: Decision): Promise<void> {
  const { id, checkoutId, stage, action } = decision;
  await sql`
    INSERT INTO risk_decisions (position, id, checkout_id, stage, action, document)
    VALUES ((SELECT COALESCE(MAX(position), 0) + 1 FROM risk_decisions), ${id}, ${checkoutId}, ${stage}, ${action},
            ${JSON.stringify(decision)})
    ON CONFLICT (id) DO UPDATE SET action = excluded.action, document = excluded.document`;
}

export async function findDecision(sql: Sql, id: string): Promise<Decision | undefined> {
  return documentsOf<Decision>(await sql`SELECT document FROM risk_decisions WHERE id = ${id}`)[0];
}

/** Oldest first. */
export async function findDecisions(sql: Sql, checkoutId: string): Promise<Decision[]> {
  return documentsOf(
    await sql`SELECT document FROM risk_decisions WHERE checkout_id = ${checkoutId} ORDER BY position`,
  );
}

export async function countDecisions(
  sql: Sql,
): Promise<{ stage: Decision['stage']; action: Action; decisions: number }[]> {
  return sql`SELECT stage, action, COUNT(*) AS decisions FROM risk_decisions GROUP BY stage, action`;
}

export async function listDecisions(
  sql: Sql,
  { after, limit, order, action }: Page & { order: 'oldest' | 'newest'; action?: Action },
): Promise<Decision[]> {
  const [last] = await sql<{ position: number }>`SELECT position FROM risk_decisions WHERE id = ${after}`;
  if (after && !last) return [];
  const [filters, values] = filtersOn({ action });
  const [past, direction, start] =
    order === 'oldest' ? ['>', 'ASC', 0] : ['<', 'DESC', Number.MAX_SAFE_INTEGER];
  const query = `SELECT document FROM risk_decisions WHERE position ${past} ? ${filters}
                 ORDER BY position ${direction} LIMIT ?`;
  return documentsOf(await composed(sql, query, last?.position ?? start, ...values, limit));
}
