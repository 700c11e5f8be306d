import type { Sql } from '../db/database.ts';
import { documentsOf, type Page } from '../db/documents.ts';

export type PauseKind = 'shop' | 'agent' | 'product';

/** A stop on new payments. Pauses have a table of their own, so that no import or edit lifts one. */
export interface Pause {
  kind: PauseKind;
  /** The agent's, product's or family's id. Empty for the shop. */
  target: string;
  reason?: string;
  operatorId: string;
  since: number;
}

/** The `catalog_rows` view builds these ids too. */
export function pauseId({ kind, target }: Pick<Pause, 'kind' | 'target'>): string {
  return kind === 'shop' ? kind : `${kind}:${target}`;
}

/** Returns the pause that stands, which is the earlier one if there was one. */
export async function addPause(sql: Sql, pause: Pause): Promise<Pause> {
  const id = pauseId(pause);
  await sql`INSERT INTO pauses (id, document) VALUES (${id}, ${JSON.stringify(pause)}) ON CONFLICT DO NOTHING`;
  return documentsOf<Pause>(await sql`SELECT document FROM pauses WHERE id = ${id}`)[0] ?? pause;
}

/** Says whether there was one. */
export async function removePause(sql: Sql, pause: Pick<Pause, 'kind' | 'target'>): Promise<boolean> {
  return (await sql`DELETE FROM pauses WHERE id = ${pauseId(pause)} RETURNING id`).length > 0;
}

export async function listPauses(sql: Sql, { after, limit }: Page): Promise<Pause[]> {
  return documentsOf(await sql`SELECT document FROM pauses WHERE id > ${after} ORDER BY id LIMIT ${limit}`);
}

export async function areSalesPaused(sql: Sql, caller: string): Promise<boolean> {
  const ids = [pauseId({ kind: 'shop', target: '' }), pauseId({ kind: 'agent', target: caller })];
  return (await sql`SELECT id FROM pauses WHERE id IN (${ids})`).length > 0;
}
