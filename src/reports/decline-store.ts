import type { Sql } from '../db/database.ts';

/** The buyer is told `card_declined`. The shop is told the truth. */
export const BLOCKED_BY_RISK = 'blocked_by_risk';

/** `attempt` names one try to pay, so that a repeated step counts once. */
export async function addDecline(sql: Sql, attempt: string, cause: string, at = Date.now()): Promise<void> {
  await sql`INSERT INTO declines (attempt, declined_at, cause) VALUES (${attempt}, ${at}, ${cause}) ON CONFLICT DO NOTHING`;
}

/** The commonest cause first. */
export function countDeclines(sql: Sql, since: number): Promise<{ cause: string; count: number }[]> {
  return sql`SELECT cause, COUNT(*) AS count FROM declines WHERE declined_at >= ${since} GROUP BY cause ORDER BY 2 DESC, 1`;
}
